"""A corpus as it was read, and the selection that is made from several."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from skillkit._base.errors import Problem, UsageError, suggestion
from skillkit._model.artifacts import Note
from skillkit._model.items import Agent, Attachment, Command, Item, Kind, Rule, Skill
from skillkit._model.manifest import Gate, Guard, Hook, Manifest, McpServer, Pattern

T = TypeVar("T", bound=Item)


@dataclass(frozen=True, kw_only=True, eq=False)
class Corpus:
    name: str
    source: str
    """As skillkit.toml spells it."""
    root: Path
    manifest: Manifest = field(default_factory=Manifest)
    items: tuple[Item, ...] = ()
    aliases: Mapping[Path, str] = field(default_factory=dict)
    """The id of the item that each file was read as, merged namesakes included."""
    scripts: Mapping[str, Attachment] = field(default_factory=dict)
    """By hook id."""
    always: frozenset[str] = frozenset()
    """Ids of the items that are installed whatever the profiles."""
    problems: tuple[Problem, ...] = ()
    notes: tuple[Note, ...] = ()
    consulted: frozenset[str] = frozenset()
    """The paths that reading it depended on."""


@dataclass(frozen=True, kw_only=True)
class Selection:
    """What is to be delivered: every layer applied, every template rendered."""

    items: tuple[Item, ...] = ()
    reasons: Mapping[str, str] = field(default_factory=dict)
    """By item id: why it is selected."""
    mcp: Mapping[str, McpServer] = field(default_factory=dict)
    guards: tuple[Guard, ...] = ()
    patterns: tuple[Pattern, ...] = ()
    gates: tuple[Gate, ...] = ()
    hooks: tuple[Hook, ...] = ()
    notes: tuple[Note, ...] = ()
    _scripts: Mapping[str, Attachment] = field(default_factory=dict)
    _aliases: Mapping[Path, str] = field(default_factory=dict)
    _corpora: tuple[Corpus, ...] = ()

    @property
    def skills(self) -> tuple[Skill, ...]:
        return self._of(Skill)

    @property
    def rules(self) -> tuple[Rule, ...]:
        return self._of(Rule)

    @property
    def agents(self) -> tuple[Agent, ...]:
        return self._of(Agent)

    @property
    def commands(self) -> tuple[Command, ...]:
        return self._of(Command)

    def get(self, kind: Kind, name: str) -> Item:
        named = {item.name: item for item in self.items if item.kind == kind}
        if name not in named:
            raise UsageError(f"no {kind} '{name}' is selected{suggestion(name, named)}")
        return named[name]

    def _of(self, kind: type[T]) -> tuple[T, ...]:
        return tuple(item for item in self.items if isinstance(item, kind))
