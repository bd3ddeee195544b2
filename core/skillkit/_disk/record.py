"""The local record: what skillkit last wrote on this disk. Git never sees it, so no merge can change it."""

import json
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TypeVar

from skillkit._base.disk import disk
from skillkit._base.errors import Unreadable
from skillkit._base.paths import LOCK, STATE
from skillkit._base.text import decode_text
from skillkit._disk.lock import PROJECT_FORMAT, Lock, stored_fields
from skillkit._disk.tree import Tree
from skillkit._formats.schema import FORMAT, Table, load_json

T = TypeVar("T")


@dataclass(frozen=True)
class Record(Table):
    format: int
    committed: Lock
    """A copy of the lock."""
    private: Lock
    """What the lock does not say: personal sources and items, and the output that git ignores."""

    def encode(self) -> bytes:
        return json.dumps(stored_fields(self), sort_keys=True).encode()


NOTHING_PRIVATE = Lock(PROJECT_FORMAT)


def record_path(lock_path: str) -> str:
    """The home folder can be both a project and the place of a user install."""
    return f"{STATE}/written.json" if lock_path == LOCK else f"{STATE}/written-for-user.json"


def read_record(tree: Tree, lock_path: str) -> Record | None:
    """One that is lost or damaged stops nothing: the lock and git know most of what it said."""
    with suppress(OSError, Unreadable):
        return load_json(decode_text(disk.read(tree.root / tree.follow(record_path(lock_path)))), Record)
    return None


def record_of(whole: Lock, committed: Lock) -> Record:
    private = replace(
        NOTHING_PRIVATE,
        sources=_beyond(whole.sources, committed.sources),
        items=_beyond(whole.items, committed.items),
        files=_beyond(whole.files, committed.files),
        documents=_beyond(whole.documents, committed.documents),
        readers=tuple(sorted({*whole.readers} - {*committed.readers})),
        skipped=tuple(sorted({*whole.skipped} - {*committed.skipped})),
        empty_folders=tuple(sorted({*whole.empty_folders} - {*committed.empty_folders})),
        copies=whole.copies and not committed.copies,
    )
    return Record(FORMAT, committed, private)


def _beyond(table: dict[str, T], other: dict[str, T]) -> dict[str, T]:
    return {key: value for key, value in table.items() if key not in other}
