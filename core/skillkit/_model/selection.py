"""What is to be delivered, once every layer is applied and every template is filled."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from skillkit._base.errors import UsageError, suggestion
from skillkit._model.artifacts import Note
from skillkit._model.corpus import Corpus
from skillkit._model.items import Agent, BaseItem, Command, Item, Kind, ManifestItem, Rule, Skill
from skillkit._model.manifest import Gate, Guard, Hook, Pattern
from skillkit._model.mcp import McpServer
from skillkit._model.settings import Settings

S = TypeVar("S", bound=Settings)


class _ByKind:
    items: tuple[BaseItem, ...]

    @cached_property
    def skills(self) -> tuple[Skill, ...]:
        return tuple(item for item in self.items if isinstance(item, Skill))

    @cached_property
    def rules(self) -> tuple[Rule, ...]:
        return tuple(item for item in self.items if isinstance(item, Rule))

    @cached_property
    def agents(self) -> tuple[Agent, ...]:
        return tuple(item for item in self.items if isinstance(item, Agent))

    @cached_property
    def commands(self) -> tuple[Command, ...]:
        return tuple(item for item in self.items if isinstance(item, Command))


@dataclass(frozen=True, kw_only=True)
class Selection(_ByKind):
    """The selected items, as programs see them. `items` are the skills, rules, agents and commands."""

    items: tuple[Item, ...] = ()
    reasons: Mapping[str, str] = field(default_factory=dict)
    """By the id of one of `items`: why it is selected."""
    mcp: Mapping[str, McpServer] = field(default_factory=dict)
    guards: tuple[Guard, ...] = ()
    patterns: tuple[Pattern, ...] = ()
    gates: tuple[Gate, ...] = ()
    hooks: tuple[Hook, ...] = ()
    notes: tuple[Note, ...] = ()

    def get(self, kind: Kind, name: str) -> Item:
        named = {item.name: item for item in self.items if item.kind == kind}
        if name not in named:
            raise UsageError(f"no {kind} '{name}' is selected{suggestion(name, named)}")
        return named[name]


@dataclass(frozen=True, kw_only=True)
class SelectedItems(_ByKind):
    """The selected items of every kind, as the core works with them."""

    items: tuple[BaseItem, ...] = ()
    reasons: Mapping[str, str] = field(default_factory=dict)
    """By item id: why it is selected."""
    notes: tuple[Note, ...] = ()
    original_ids: Mapping[str, str] = field(default_factory=dict)
    """By item id: its id in its source, before any renaming."""
    ids_by_file: Mapping[Path, str] = field(default_factory=dict)
    references: Mapping[str, str] = field(default_factory=dict)
    """The id of the selected item behind each name such as `plugin:skill`."""
    sources: tuple[Corpus, ...] = ()
    """Without the user's and the project's own corpora."""
    on_demand: frozenset[str] = frozenset()
    """The ids of the skills that are found by their words, and not listed."""
    personal_ids: frozenset[str] = frozenset()
    """Those of the items that are one person's, and not the team's."""

    @cached_property
    def markdown_items(self) -> tuple[Item, ...]:
        return tuple(item for item in self.items if isinstance(item, Item))

    @cached_property
    def manifest_items(self) -> tuple[ManifestItem, ...]:
        return tuple(item for item in self.items if isinstance(item, ManifestItem))

    def settings(self, shape: type[S]) -> dict[str, S]:
        """The tables of one kind, by name."""
        return {item.name: item.settings for item in self.manifest_items if isinstance(item.settings, shape)}

    def public_view(self) -> Selection:
        return Selection(
            items=self.markdown_items,
            reasons={item.id: self.reasons[item.id] for item in self.markdown_items},
            mcp=self.settings(McpServer),
            guards=tuple(self.settings(Guard).values()),
            patterns=tuple(self.settings(Pattern).values()),
            gates=tuple(self.settings(Gate).values()),
            hooks=tuple(self.settings(Hook).values()),
            notes=self.notes,
        )
