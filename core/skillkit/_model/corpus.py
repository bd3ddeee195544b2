"""A source as it was read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from skillkit._base.errors import Problem
from skillkit._model.artifacts import Note
from skillkit._model.items import BaseItem, Item
from skillkit._model.manifest import Manifest


@dataclass(frozen=True, kw_only=True, eq=False)
class Corpus:
    name: str
    source: str
    """As skillkit.toml spells it."""
    root: Path
    manifest: Manifest = field(default_factory=Manifest)
    items: tuple[BaseItem, ...] = ()
    ids_by_file: Mapping[Path, str] = field(default_factory=dict)
    """The item that each file was read as. Several files may hold the same one."""
    always: frozenset[str] = frozenset()
    """Ids of the items that are installed whatever the profiles."""
    readers: frozenset[str] = frozenset()
    """The names of the readers that found some of its items."""
    problems: tuple[Problem, ...] = ()
    notes: tuple[Note, ...] = ()

    @property
    def markdown_items(self) -> list[Item]:
        return [item for item in self.items if isinstance(item, Item)]
