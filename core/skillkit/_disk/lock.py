"""skillkit.lock: the commits that we installed from, and a fingerprint of all that we wrote."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from skillkit._base.disk import disk
from skillkit._base.errors import SkillkitError, Unreadable
from skillkit._base.paths import STATE
from skillkit._base.text import decode_text
from skillkit._disk.tree import Tree
from skillkit._formats.parsing import parse_json
from skillkit._formats.schema import FORMAT, Table, check_format, convert, is_newer_format, to_data

JOURNAL = f"{STATE}/journal.json"
PROJECT_FORMAT = 2
"""Only a project's lock has format 2. Other locks stay at format 1."""
_SORTED_TABLES = ("sources", "items", "files", "documents")
T = TypeVar("T")


@dataclass(frozen=True)
class Pin(Table):
    """The commit of a git source."""

    commit: str
    trusted: tuple[str, ...] = ()
    """Fingerprints of what runs by itself and has the user's consent."""
    withheld: tuple[str, ...] = ()
    """Items that run code and that an earlier skillkit did not find. They are left out until `--trust`."""
    tag: str = ""
    """For a range of versions, the tag that was chosen."""


@dataclass(frozen=True)
class Part(Table):
    """A block or an entry of ours in a shared file."""

    key: tuple[str, ...]
    digest: str
    member: str | None = None
    displaced: tuple[Any, ...] | None = None
    """Of an entry that displaces: the user's own value, if there was one."""


@dataclass(frozen=True)
class Document(Table):
    """A file that we share with others."""

    parts: tuple[Part, ...]
    created: bool = False
    containers: tuple[tuple[str, ...], ...] = ()
    """Objects, arrays and tables that we made to hold our parts."""


@dataclass(frozen=True)
class Packed(Table):
    """The content that a packed tree had when it was first given its version."""

    version: str
    digest: str


@dataclass(frozen=True)
class Lock(Table):
    format: int
    skillkit: str = ""
    """The version that last changed the files. An older one refuses to change them."""
    harnesses: tuple[str, ...] = ()
    packages: tuple[str, ...] = ()
    """The names that the sources would have as native packages. Those are inactive here."""
    supplies: tuple[str, ...] = ()
    """What this install can deliver. A newer package goes on supplying the rest."""
    packed_sources: tuple[str, ...] = ()
    """Those of `packages` that someone has packed or installed, though their sources do not say so."""
    packed: Packed | None = None
    sources: dict[str, Pin] = field(default_factory=dict)
    readers: tuple[str, ...] = ()
    """The plugins without which some of the sources' files would not be read."""
    items: dict[str, str] = field(default_factory=dict)
    kept: tuple[str, ...] = ()
    """Items that their source does not publish, and that stay because an earlier skillkit installed them."""
    files: dict[str, str] = field(default_factory=dict)
    """A hash, or `-> target` for a link."""
    documents: dict[str, Document] = field(default_factory=dict)
    empty_folders: tuple[str, ...] = ()
    """Folders that the user had, and that were empty when we came."""
    skipped: tuple[str, ...] = ()
    """Files that could not be read, and that the user chose to go without."""
    copies: bool = False
    """Links could not be made here."""
    config_created: bool = False
    config_keys: tuple[str, ...] = ()
    """Keys that we added to a skillkit.toml that the user wrote."""

    def encode(self) -> bytes:
        data = to_data(self, defaults=False)
        if self.format > FORMAT:  # Without the key, a package that knows only format 1 would go inactive.
            data["packages"] = self.packages
        tables = {key: dict(sorted(value.items())) for key, value in data.items() if key in _SORTED_TABLES}
        return (json.dumps(data | tables, indent=1, ensure_ascii=False) + "\n").encode()


EMPTY = Lock(FORMAT)


def read_history(tree: Tree, lock_path: str, journal_path: str = JOURNAL) -> list[Lock]:
    """The lock, and after it the locks of interrupted runs. What any of them describes is ours."""
    lock, journal = (tree.root / tree.follow(path) for path in (lock_path, journal_path))
    history = [_decode(lock, lock_path, Lock)] if disk.exists(lock) else []
    return history + (_decode(journal, journal_path, list[Lock]) if disk.exists(journal) else [])


def _decode(path: Path, name: str, schema: type[T]) -> T:
    remedy = "Restore it from version control. After a merge conflict, take one side and install again."
    try:
        data = _parse(disk.read(path))
        if is_newer_format(data, PROJECT_FORMAT):
            remedy = "A newer skillkit wrote it. Upgrade yours, and run the command again."
        check_format(data, PROJECT_FORMAT)
        return convert(data, schema)
    except Unreadable as error:
        raise SkillkitError(error.at(name), remedy=remedy) from None


def _parse(data: bytes) -> Any:
    try:
        return parse_json(decode_text(data))
    except Unreadable as error:
        raise Unreadable(f"cannot be read: it {error}") from None
