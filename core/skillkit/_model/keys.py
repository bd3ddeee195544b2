"""The table of frontmatter keys. The reader, lint, consent and `adopt` all take theirs from it."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Final, Literal

MARKDOWN_KINDS: Final = ("skill", "rule", "agent", "command")


@dataclass(frozen=True)
class Key:
    name: str
    """In the spelling that harnesses expect."""
    kinds: tuple[str, ...]
    """The kinds in which it has a neutral meaning. A key of none belongs to one harness."""
    value: Literal["text", "flag", "number", "globs", "names", "other"] = "other"
    is_portable: bool = False
    """The Agent Skills standard allows it in a SKILL.md."""
    restricts: bool = False
    """Without it, the item may do more, or is sent more often."""
    runs_code: bool = False
    """With it, a harness starts processes, skips approvals or leaves its sandbox."""
    harmless_values: tuple[object, ...] = ()
    """Those with which it does none of that."""
    for_skillkit: bool = False
    """It speaks to skillkit, in any dialect, so no harness gets it."""


KEYS = (
    Key("name", MARKDOWN_KINDS, "text", is_portable=True),
    Key("description", MARKDOWN_KINDS, "text", is_portable=True),
    Key("languages", MARKDOWN_KINDS, "names", for_skillkit=True),
    Key("template", MARKDOWN_KINDS, "flag", for_skillkit=True),
    Key("harnesses", MARKDOWN_KINDS, for_skillkit=True),
    Key("dialect", ("rule", "agent", "command"), "text", for_skillkit=True),
    Key("keep-at", ("rule", "agent", "command"), "names", for_skillkit=True),
    Key("license", ("skill",), "text", is_portable=True),
    Key("compatibility", ("skill",), "text", is_portable=True),
    Key("metadata", ("skill",), is_portable=True),
    Key("allowed-tools", ("skill", "command"), "names", is_portable=True),
    Key("disable-model-invocation", ("skill",), "flag", restricts=True),
    Key("paths", ("rule",), "globs", restricts=True),
    Key("applyTo", ("rule",), "globs", restricts=True),
    Key("globs", ("rule",), "globs", restricts=True),
    Key("alwaysApply", ("rule",), "flag", restricts=True),
    Key("before-write", ("rule",), "flag", for_skillkit=True),
    Key("kind", ("rule",)),
    Key("summary", ("rule",), "text"),
    Key("triggers", ("rule",), "names"),
    Key("tools", ("agent",), "names", restricts=True),
    Key("disallowedTools", ("agent",), "names", restricts=True),
    Key("readonly", ("agent",), "flag", restricts=True),
    Key("permission", ("agent",), restricts=True),
    Key("skills", ("agent",), "names"),
    Key("model", ("agent", "command")),
    Key("mode", ("agent", "command")),
    Key("agent", ("command",)),
    Key("aliases", ("command",), "names"),
    Key("argument-hint", ("command",), "text"),
    Key("when_to_use", (), "text"),
    Key("user-invocable", (), "flag", restricts=True),
    Key("excludeAgent", (), restricts=True),
    Key("temperature", (), "number"),
    Key("top_p", (), "number"),
    Key("hooks", (), runs_code=True),
    Key("mcpServers", (), runs_code=True),
    Key("permissionMode", (), restricts=True, runs_code=True, harmless_values=("default", "plan")),
    Key("approvalMode", (), restricts=True, runs_code=True, harmless_values=("default", "plan")),
    Key("executor", (), runs_code=True),
    Key("extensions", (), runs_code=True, harmless_values=(False, "none")),
    Key("inherit_extensions", (), runs_code=True, harmless_values=(False, "none")),
    # An agent in TOML can hold any of its harness's settings.
    Key("sandbox_mode", (), runs_code=True, harmless_values=("read-only",)),
    Key("sandbox_workspace_write", (), runs_code=True),
    Key("approval_policy", (), runs_code=True, harmless_values=("untrusted",)),
    Key("approvals_reviewer", (), runs_code=True, harmless_values=("user",)),
    Key("permissions", (), runs_code=True),
    Key("default_permissions", (), runs_code=True),
    Key("shell_environment_policy", (), runs_code=True),
    Key("model_providers", (), runs_code=True),
    Key("notify", (), runs_code=True),
    Key("profiles", (), runs_code=True),
    Key("projects", (), runs_code=True),
    Key("plugins", (), runs_code=True),
    Key("apps", (), runs_code=True),
)
FLAG_KEYS = tuple(key.name for key in KEYS if key.value == "flag")
GLOB_KEYS = tuple(key.name for key in KEYS if key.value == "globs")
PORTABLE_KEYS = tuple(key.name for key in KEYS if key.is_portable)


@lru_cache(1024)
def fold(key: str) -> str:
    """A key without the case, hyphens and underscores in which its spellings differ."""
    return key.lower().replace("-", "").replace("_", "")


@lru_cache(1024)
def find_key(spelling: str) -> Key | None:
    return next((key for key in KEYS if fold(key.name) == fold(spelling)), None)
