"""A source as it was read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from skillkit._base.errors import Problem
from skillkit._model.artifacts import Note
from skillkit._model.items import BaseItem, Item, SourcePlugin
from skillkit._model.manifest import Manifest


@dataclass(frozen=True)
class LeftOut:
    """A file or a folder of a source that is not installed."""

    path: Path
    reason: str


@dataclass(frozen=True, kw_only=True)
class RemotePlugin:
    """A marketplace's entry that lies in another repository."""

    name: str
    source: str
    """As skillkit.toml would spell it. Empty if it is no git repository."""
    entry: Mapping[str, Any]
    marketplaces: Mapping[str, str]


@dataclass(frozen=True)
class OwnPlugin:
    """The native plugin that a source is as a whole."""

    name: str
    root: Path
    manifest_path: str
    """As messages show it."""
    fields: Mapping[str, Any]
    """Those of all its manifests."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Corpus:
    name: str
    source: str
    """As skillkit.toml spells it."""
    root: Path
    repository: Path | None = None
    """The root of a git source's repository, or else the same as `root`."""
    manifest: Manifest = field(default_factory=Manifest)
    items: tuple[BaseItem, ...] = ()
    ids_by_file: Mapping[Path, str] = field(default_factory=dict)
    """The item that each file was read as. Several files may hold the same one."""
    namesakes: tuple[tuple[Item, ...], ...] = ()
    """Each group of skills that share a name, as they were before they were merged or renamed."""
    always: frozenset[str] = frozenset()
    """Ids of the items that are installed whatever the profiles."""
    readers: frozenset[str] = frozenset()
    """The names of the readers that found some of its items."""
    plugins: tuple[SourcePlugin, ...] = ()
    own_plugin: OwnPlugin | None = None
    remote_plugins: tuple[RemotePlugin, ...] = ()
    """Each is also an empty profile, and is fetched when that is chosen."""
    references: Mapping[str, str] = field(default_factory=dict)
    """The id behind each name such as `plugin:skill`."""
    kept: frozenset[str] = frozenset()
    """Ids of the items that its author does not publish, and that were read because a project has them."""
    unpublished: Mapping[str, str] = field(default_factory=dict)
    """By id, with the reason: the other such items, if they were asked for. Only a pick selects one."""
    is_packed: bool = False
    """Whether it is also published with `skillkit pack`."""
    left_out: tuple[LeftOut, ...] = ()
    problems: tuple[Problem, ...] = ()
    unreadable: Mapping[Problem, str] = field(default_factory=dict)
    """For those of `problems` that lie in one item: the id that it would have."""
    notes: tuple[Note, ...] = ()

    @property
    def package_name(self) -> str:
        """What it is called when packed. A plugin keeps its name, whatever its folder's."""
        return self.own_plugin.name if self.own_plugin and not self.manifest.name else self.name

    @property
    def markdown_items(self) -> list[Item]:
        return [item for item in self.items if isinstance(item, Item)]
