"""Planning for a file that we share: each block or entry is compared on its own."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from skillkit._base.errors import Problem, Unreadable
from skillkit._disk.changes import Change
from skillkit._disk.lock import MERGED, Document, Part
from skillkit._disk.owned import OwnedDocument
from skillkit._disk.tree import Content, digest
from skillkit._formats.editors.base import Address, Editor
from skillkit._formats.editors.blocks import BlockEditor
from skillkit._formats.editors.files import editor_for
from skillkit._model.artifacts import Entry

EDITED = "was edited"
NOT_OURS = "is already there, and skillkit did not write it"
Displaced = tuple[Any, ...] | None
"""The user's value that an entry has displaced. Empty if they had none; None if the entry never displaces."""


@dataclass
class Revision:
    """The change to one shared file, and its new record for the lock."""

    change: Change | None = None
    record: Document | None = None
    conflicts: list[Problem] = field(default_factory=list)


def open_editor(path: str, content: Content | None) -> Editor:
    if content is not None and content.kind != "file":
        raise Unreadable(f"is a {content.kind}, where a file is needed; move it away")
    return editor_for(path, content.data if content else None)


def revise(
    path: str,
    found: Content | None,
    wanted: Mapping[Address, Entry],
    owned: OwnedDocument,
    wrote_before: Callable[[Address, str], bool] = lambda address, digest: False,
) -> Revision:
    """Plan one shared file: remove our parts that are no longer wanted, and set the wanted ones.

    `wrote_before` is asked about an entry that is as we want it, though no lock at hand names it.
    """
    editor = open_editor(path, found)
    original = editor.text
    unwanted = [address for address in owned.parts if address not in wanted]
    structural = [address for address in unwanted if address in owned.structural and owned.created]
    reviser = _Reviser(path, editor, owned)
    reviser.remove([address for address in unwanted if address not in structural])
    parts = reviser.set(wanted, wrote_before)
    kept = [key for key in sorted(reviser.containers, key=len, reverse=True) if not editor.prune(key)]
    _remove_unless_needed(editor, structural)

    revision = Revision(conflicts=reviser.conflicts)
    created = owned.created or found is None
    if parts:
        parts.sort(key=lambda part: (part.key, part.member or ""))
        revision.record = Document(tuple(parts), created, tuple(sorted(kept)))
    is_gone = not parts and created and editor.is_blank()
    after = None if is_gone else Content("file", editor.encode())
    if (after is None) != (found is None) or (after and editor.text != original):
        save = bool(revision.conflicts) or reviser.replaces_a_merge
        revision.change = Change(path, found, after, save=save, shared=True)
    return revision


class _Reviser:
    """Each step reads all its entries before it changes any, so that the file is parsed only a few times."""

    def __init__(self, path: str, editor: Editor, owned: OwnedDocument) -> None:
        self._path = path
        self._editor = editor
        self._owned = owned
        self._is_block = isinstance(editor, BlockEditor)
        self.containers = set(owned.containers)
        self.conflicts: list[Problem] = []
        self.replaces_a_merge = False

    def remove(self, addresses: Sequence[Address]) -> None:
        to_remove, to_restore = [], {}
        for address in addresses:
            if not self._editor.copies(address):
                continue
            if displaced := self._claim(address, "", self._owned.displaced.get(address)):
                to_restore[address] = displaced[0]
            else:
                to_remove.append(address)
        self._editor.remove_all(to_remove)
        self._editor.put_all(to_restore)

    def set(
        self, wanted: Mapping[Address, Entry], wrote_before: Callable[[Address, str], bool]
    ) -> list[Part]:
        """Returns the parts that are ours afterwards."""
        editor, parts = self._editor, []
        to_move, to_put = [], {}
        changed_keys = set()
        for address, entry in wanted.items():
            values, target = editor.copies(address), _digest(editor.to_record(entry.value))
            # A block is ours by its markers. An entry that was there before us stays the user's.
            if values and address not in self._owned.parts and not self._is_block:
                serves = target in digests_at(editor, address)
                if entry.default or (serves and not wrote_before(address, target)):
                    continue
            displaced = self._owned.displaced.get(address, () if entry.displaces else None)
            displaced = self._claim(address, target, displaced)
            parts.append(Part(address.key, target, address.member, displaced, entry.structural))
            must_move = entry.in_order and address.key in changed_keys
            if must_move:
                to_move.append(address)
            if must_move or not values or _digest(values[0]) != _digest(entry.value):
                to_put[address] = entry.value
                changed_keys.add(address.key)
        editor.remove_all(to_move)
        self.containers.update(editor.put_all(to_put))
        return parts

    def _claim(self, address: Address, target: str, displaced: Displaced) -> Displaced:
        """Prepare to change what is at `address`. A value that is not ours is displaced, or is a conflict."""
        ours = {target, *self._owned.parts.get(address, ())}
        if not ours.issuperset(digests_at(self._editor, address)):
            if displaced is not None:
                displaced = (self._editor.copies(address)[0],)
            elif MERGED in ours:
                self.replaces_a_merge = True
            else:
                cause = EDITED if address in self._owned.parts else NOT_OURS
                what = "block" if self._is_block else "entry"
                self.conflicts.append(Problem(f"the {what} '{address}' {cause}", self._path))
        self._editor.keep_one(address)
        return displaced


def _remove_unless_needed(editor: Editor, structural: Sequence[Address]) -> None:
    """What else is in the file may be the user's, and cannot do without such entries as its version."""
    whole = editor.text
    editor.remove_all(structural)
    if not editor.is_blank():
        editor.text = whole


def remove_our_parts(editor: Editor, owned: OwnedDocument) -> Editor:
    """Make the text what it would be without skillkit, whether or not our parts were edited."""
    for address in owned.parts:
        editor.keep_one(address)
    users_values = {address: displaced[0] for address, displaced in owned.displaced.items() if displaced}
    editor.remove_all([address for address in owned.parts if address not in users_values])
    editor.put_all(users_values)
    for container in sorted(owned.containers, key=len, reverse=True):
        editor.prune(container)
    return editor


def digests_at(editor: Editor, address: Address) -> list[str]:
    """One for each copy of a block or an entry, as a lock would record it."""
    return [_digest(editor.to_record(value)) for value in editor.copies(address)]


def _digest(value: Any) -> str:
    return digest(json.dumps(value, sort_keys=True, default=str).encode())
