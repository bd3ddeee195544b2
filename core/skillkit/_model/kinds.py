"""The table of kinds. Selecting, layering, consent, listing and coverage work from it on every kind alike."""

from dataclasses import dataclass

from skillkit._model.items import Kind
from skillkit._model.manifest import Gate, Guard, Hook, Pattern
from skillkit._model.mcp import McpServer
from skillkit._model.permissions import Permissions
from skillkit._model.secrets import Secrets
from skillkit._model.settings import Settings


@dataclass(frozen=True)
class KindInfo:
    name: str
    """The start of an item's id."""
    plural: str
    """Its folder in a corpus or its table in corpus.toml, and its key in a profile."""
    label: str
    """What messages call one."""
    settings: type[Settings] | None = None
    """The shape of its table, for a kind that corpus.toml defines. The others are Markdown files."""
    hashed: tuple[str, ...] = ()
    """The fields behind a Markdown item's hash in the lock. Another order would change every hash."""


_COMMON = ("name", "description", "body", "languages", "templated", "overrides", "extra")
_RULE = ("globs", "on_request", "is_living", "is_inventory", "summary", "triggers", "before_write")
KINDS = {
    kind.name: kind
    for kind in (
        KindInfo("skill", "skills", "skill", hashed=(*_COMMON, "hidden", "hint_paths")),
        KindInfo("rule", "rules", "rule", hashed=(*_COMMON, *_RULE)),
        KindInfo("agent", "agents", "agent", hashed=(*_COMMON, "tools", "denied", "models", "skills")),
        KindInfo("command", "commands", "command", hashed=(*_COMMON, "argument_hint", "models", "aliases")),
        KindInfo("mcp", "mcp", "MCP server", McpServer),
        KindInfo("guard", "guards", "guard", Guard),
        KindInfo("pattern", "patterns", "pattern", Pattern),
        KindInfo("gate", "gates", "gate", Gate),
        KindInfo("hook", "hooks", "hook", Hook),
        KindInfo("secrets", "secrets", "secret list", Secrets),
        KindInfo("permissions", "permissions", "permission list", Permissions),
    )
}
MANIFEST_KINDS = [kind for kind in KINDS.values() if kind.settings]
KIND_FOLDERS: dict[str, Kind] = {
    "rules": "rule",
    "instructions": "rule",
    "agents": "agent",
    "commands": "command",
    "prompts": "command",
}
"""The kind of the items in a folder of each name. Skills are found by their SKILL.md."""
