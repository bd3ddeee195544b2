"""Saving a line that someone has put inside our block in a list of generated paths.

The lock has no hash of the lines for such paths, so that branches merge. What it says of the paths tells
which lines we can have written.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from skillkit._base.errors import Unreadable
from skillkit._base.paths import LOCAL, LOCAL_CONFIG, LOCK, MANAGED, STATE
from skillkit._disk.changes import DiskPlan
from skillkit._disk.documents import open_editor
from skillkit._disk.lock import Lock
from skillkit._disk.tree import Content, folders_of
from skillkit._formats.editors.base import Address
from skillkit._formats.editors.lines import LineEditor
from skillkit._model.artifacts import Note
from skillkit._render.generated import ATTRIBUTES, possible_lines

_LISTS = (ATTRIBUTES, "ignore")


def save_unknown_lines(plan: DiskPlan) -> list[Note]:
    """Have each list that loses such a line saved in the backup."""
    notes = []
    for number, change in enumerate(plan.changes):
        if change.save or not (change.shared and change.path.endswith(_LISTS)):
            continue
        dropped = _block(change.path, change.before) - _block(change.path, change.after)
        if dropped and (unknown := dropped - _our_lines(plan.history)):
            plan.changes[number] = replace(change, save=True)
            message = (
                f"`{'`, `'.join(sorted(unknown))}` is inside skillkit's block, so it is dropped and kept "
                "only in the backup; put your own lines outside the block"
            )
            notes.append(Note(message, change.path, needs_action=True))
    return notes


def _block(path: str, content: Content | None) -> set[str]:
    with suppress(Unreadable):
        if isinstance(editor := open_editor(path, content), LineEditor):
            return {line for text in editor.copies(Address(("generated",))) for line in text.splitlines()}
    return set()


def _our_lines(history: Iterable[Lock]) -> set[str]:
    paths = {path for lock in history for path in (*lock.files, *lock.documents)}
    folders = {folder for folder in folders_of(paths) if "/" in folder} | {MANAGED, STATE}
    # A link is listed as a folder.
    places = {*paths, *(f"{path}/" for path in paths | folders), LOCAL, LOCAL_CONFIG, LOCK}
    return {line for place in places for line in possible_lines(place)}
