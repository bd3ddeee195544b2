"""skillkit.lock: the commits that we installed from, and a fingerprint of all that we wrote."""

from pathlib import Path
from typing import Any, TypeVar

import msgspec

from skillkit._disk.tree import Tree
from skillkit._errors import SkillkitError, Unreadable
from skillkit._layout import STATE
from skillkit._schema import FORMAT, Table, check_format, convert, decode_text

JOURNAL = f"{STATE}/journal.json"
T = TypeVar("T")


class Pin(Table, frozen=True):
    commit: str
    trusted: tuple[str, ...] = ()
    """Fingerprints of what runs by itself and has the user's consent."""


class Part(Table, frozen=True):
    key: tuple[str, ...]
    digest: str
    member: str | None = None
    displaced: tuple[Any, ...] | None = None
    """Of an entry that displaces: the user's own value, if there was one."""


class Document(Table, frozen=True):
    """A file that we share with others."""

    parts: tuple[Part, ...]
    created: bool = False
    containers: tuple[tuple[str, ...], ...] = ()
    """Objects, arrays and tables that we made to hold our parts."""


class Packed(Table, frozen=True):
    """The content that a packed tree had when it was first given its version."""

    version: str
    digest: str


class Lock(Table, frozen=True):
    format: int
    harnesses: tuple[str, ...] = ()
    packages: tuple[str, ...] = ()
    """The names that the sources would have as native packages. Those stand down here."""
    supplies: tuple[str, ...] = ()
    """What this install can deliver. A newer package goes on supplying the rest."""
    packed: Packed | None = None
    sources: dict[str, Pin] = {}
    items: dict[str, str] = {}
    files: dict[str, str] = {}
    """A hash, or `-> target` for a link."""
    documents: dict[str, Document] = {}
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
        return msgspec.json.format(msgspec.json.encode(self, order="deterministic"), indent=1) + b"\n"


EMPTY = Lock(FORMAT)


def read_history(tree: Tree, lock_path: str, journal_path: str = JOURNAL) -> list[Lock]:
    """The lock, and after it the locks of interrupted runs. What any of them describes is ours."""
    lock, journal = (tree.root / tree.follow(path) for path in (lock_path, journal_path))
    history = [_decode(lock, lock_path, Lock)] if lock.exists() else []
    return history + (_decode(journal, journal_path, list[Lock]) if journal.exists() else [])


def _decode(path: Path, name: str, schema: type[T]) -> T:
    remedy = "Restore it from version control. After a merge conflict, take one side and install again."
    try:
        data = msgspec.json.decode(decode_text(path.read_bytes()))
        check_format(data)
        return convert(data, schema)
    except (msgspec.DecodeError, RecursionError) as error:
        raise SkillkitError(Unreadable(f"cannot be read: {error}").at(name), remedy=remedy) from None
    except Unreadable as error:
        raise SkillkitError(error.at(name), remedy=remedy) from None
