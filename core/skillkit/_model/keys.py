"""The table of frontmatter keys. The reader, lint, consent and `adopt` all take theirs from it."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

_EVERY_KIND = ("skill", "rule", "agent", "command")


@dataclass(frozen=True)
class Key:
    name: str
    """In the spelling that harnesses expect."""
    kinds: tuple[str, ...]
    """The kinds in which it has a neutral meaning. A key of none belongs to one harness."""
    value: Literal["text", "flag", "globs", "other"] = "other"
    is_portable: bool = False
    """The Agent Skills standard allows it in a SKILL.md."""
    runs_code: bool = False
    """With it, a harness starts processes or runs them without asking."""


KEYS = (
    Key("name", _EVERY_KIND, "text", is_portable=True),
    Key("description", _EVERY_KIND, "text", is_portable=True),
    Key("languages", _EVERY_KIND),
    Key("template", _EVERY_KIND, "flag"),
    Key("harnesses", _EVERY_KIND),
    Key("license", ("skill",), "text", is_portable=True),
    Key("compatibility", ("skill",), "text", is_portable=True),
    Key("metadata", ("skill",), is_portable=True),
    Key("allowed-tools", ("skill", "command"), is_portable=True),
    Key("disable-model-invocation", ("skill",), "flag"),
    Key("paths", ("rule",), "globs"),
    Key("applyTo", ("rule",), "globs"),
    Key("globs", ("rule",), "globs"),
    Key("alwaysApply", ("rule",), "flag"),
    Key("kind", ("rule",)),
    Key("summary", ("rule",), "text"),
    Key("triggers", ("rule",)),
    Key("tools", ("agent",)),
    Key("disallowedTools", ("agent",)),
    Key("readonly", ("agent",), "flag"),
    Key("permission", ("agent",)),
    Key("skills", ("agent",)),
    Key("model", ("agent", "command")),
    Key("mode", ("agent", "command")),
    Key("agent", ("command",)),
    Key("argument-hint", ("command",), "text"),
    Key("when_to_use", (), "text"),
    Key("hooks", (), runs_code=True),
    Key("mcpServers", (), runs_code=True),
    Key("permissionMode", (), runs_code=True),
    Key("extensions", (), runs_code=True),
)
TEXT_KEYS = tuple(key.name for key in KEYS if key.value == "text")
FLAG_KEYS = tuple(key.name for key in KEYS if key.value == "flag")
GLOB_KEYS = tuple(key.name for key in KEYS if key.value == "globs")
PORTABLE_KEYS = tuple(key.name for key in KEYS if key.is_portable)


@lru_cache(1024)
def fold(key: str) -> str:
    """A key without the case, hyphens and underscores in which its spellings differ."""
    return key.lower().replace("-", "").replace("_", "")


def find_key(spelling: str) -> Key | None:
    return next((key for key in KEYS if fold(key.name) == fold(spelling)), None)
