"""skillkit.lock: the commits that we installed from, and a fingerprint of all that we wrote."""

import json
import re
from collections.abc import Sequence
from dataclasses import MISSING, dataclass, field, fields, replace
from datetime import date, time
from typing import Any

from skillkit._base.disk import disk
from skillkit._base.errors import SkillkitError, Unreadable
from skillkit._base.paths import STATE
from skillkit._base.text import decode_text
from skillkit._disk.lock_lines import from_lines, nested, to_lines
from skillkit._disk.tree import Tree
from skillkit._formats.editors.base import Address
from skillkit._formats.merge_conflicts import sides
from skillkit._formats.parsing import parse_json
from skillkit._formats.schema import FORMAT, Table, check_format, convert, is_newer_format

JOURNAL = f"{STATE}/journal.json"
PROJECT_FORMAT = 2
"""Only a project's lock has format 2. Other locks stay at format 1."""
_SORTED_TABLES = ("sources", "items", "files", "documents")
_SETS = (
    "harnesses",
    "packages",
    "packed_sources",
    "readers",
    "kept",
    "empty_folders",
    "skipped",
    "config_keys",
)
MERGED = "merged"
"""In place of a hash: it is ours, but git or a copy has made the content. It is saved before it goes."""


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
    structural: bool = False
    """It stays if the user has added to a file that we created."""

    @property
    def address(self) -> Address:
        return Address(self.key, self.member)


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
        data = stored_fields(self)
        if self.format > FORMAT:  # Without the key, a package that knows only format 1 would go inactive.
            return to_lines(data | {"packages": self.packages}).encode()
        tables = {key: dict(sorted(value.items())) for key, value in data.items() if key in _SORTED_TABLES}
        return (json.dumps(data | tables, indent=1, ensure_ascii=False) + "\n").encode()


EMPTY = Lock(FORMAT)


def stored_fields(table: Any) -> dict[str, Any]:
    """The fields that differ from their defaults. Unlike `to_data`, it needs no import of pydantic."""
    stored = {}
    for each in fields(table):
        value = getattr(table, each.name)
        if value != (each.default if each.default_factory is MISSING else each.default_factory()):
            stored[each.name] = _plain(value)
    return stored


def _plain(value: Any) -> Any:
    if isinstance(value, str):
        return value
    if isinstance(value, dict):
        return {key: _plain(member) for key, member in value.items()}
    if isinstance(value, tuple | list):
        return [_plain(member) for member in value]
    if isinstance(value, date | time):  # a displaced value of a TOML file
        return value.isoformat()
    return stored_fields(value) if isinstance(value, Table) else value


class _NewerFormat(Unreadable):
    """A newer skillkit wrote it."""


def read_lock_and_journal(tree: Tree, lock_path: str, journal_path: str = JOURNAL) -> list[Lock]:
    """The lock, and after it the locks of interrupted runs. What any of them describes is ours."""
    return read_lock(tree, lock_path) + read_journal(tree, journal_path)


def read_lock(tree: Tree, path: str) -> list[Lock]:
    """No lock if the file is missing, and each side's if a merge has left both in it."""
    full = tree.root / tree.follow(path)
    try:
        return decode_lock(disk.read(full)) if disk.exists(full) else []
    except Unreadable as error:
        raise _refusal(error, path) from None


def read_journal(tree: Tree, path: str = JOURNAL) -> list[Lock]:
    full = tree.root / tree.follow(path)
    if not disk.exists(full):
        return []
    try:
        entries = _parse(decode_text(disk.read(full)))
        return [_convert(nested(entry)) for entry in convert(entries, list[dict[str, Any]])]
    except Unreadable as error:
        raise _refusal(error, path) from None


def decode_lock(data: bytes) -> list[Lock]:
    locks: list[Lock] = []
    for text in sides(decode_text(data)):
        parsed = _parse(text)
        locks += map(_convert, from_lines(text) if isinstance(parsed, dict) else [parsed])
    return locks


def combined(locks: Sequence[Lock]) -> Lock:
    """All that any of them says. Where they differ, the newest format counts, and then the first lock."""
    result, *others = sorted(locks, key=lambda lock: -lock.format)
    for other in others:
        result = replace(
            result,
            skillkit=max(result.skillkit, other.skillkit, key=_version_numbers),
            sources=other.sources | result.sources,
            items=other.items | result.items,
            files=other.files | result.files,
            documents=other.documents | result.documents,
            copies=result.copies or other.copies,
            config_created=result.config_created or other.config_created,
            **{name: _union(getattr(result, name), getattr(other, name)) for name in _SETS},
        )
    return result


def _union(first: Sequence[str], second: Sequence[str]) -> Any:
    return tuple(sorted({*first, *second}))


def _version_numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"[0-9]{1,9}", version)]


def _convert(data: Any) -> Lock:
    try:
        check_format(data, PROJECT_FORMAT)
    except Unreadable as error:
        raise _NewerFormat(str(error)) if is_newer_format(data, PROJECT_FORMAT) else error from None
    return convert(data, Lock)


def _refusal(error: Unreadable, path: str) -> SkillkitError:
    remedy = "Restore it from version control, or delete it and install again."
    if isinstance(error, _NewerFormat):
        remedy = "A newer skillkit wrote it. Upgrade yours, and run the command again."
    return SkillkitError(error.at(path), remedy=remedy)


def _parse(text: str) -> Any:
    try:
        return parse_json(text)
    except Unreadable as error:
        raise Unreadable(f"cannot be read: it {error}") from None
