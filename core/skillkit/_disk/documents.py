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
from skillkit._formats.editors.base import Address, Editor, Key
from skillkit._formats.editors.blocks import BlockEditor
from skillkit._formats.editors.files import editor_for
from skillkit._model.artifacts import Entry

EDITED = "was edited"
NOT_OURS = "is already there, and skillkit did not write it"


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
    """`wrote_before` is asked about an entry that is as we want it, though no lock at hand names it."""
    editor = open_editor(path, found)
    original = editor.text
    is_block = isinstance(editor, BlockEditor)
    revision, parts, containers = Revision(), [], set(owned.containers)
    grown: set[Key] = set()
    leaving = [address for address in owned.parts if address not in wanted]
    structure = [address for address in leaving if address in owned.structural and owned.created]
    replaces_a_merge = False
    for address in [*(address for address in leaving if address not in structure), *wanted]:
        entry, values = wanted.get(address), editor.copies(address)
        present = digests_at(editor, address)
        target = _digest(editor.to_record(entry.value)) if entry else ""
        # A block is ours by its markers. An entry that was there before us stays the user's.
        is_foreign = bool(present) and address not in owned.parts
        may_stay = is_foreign and not is_block
        if (
            entry
            and may_stay
            and (entry.default or (target in present and not wrote_before(address, target)))
        ):
            continue
        ours = {target, *owned.parts.get(address, ())}
        displaced = owned.displaced.get(address, () if entry and entry.displaces else None)
        is_unknown = not ours.issuperset(present)
        if is_unknown and displaced is not None:
            displaced = (values[0],)
        elif is_unknown and MERGED in ours:
            replaces_a_merge = True
        elif is_unknown:
            cause = NOT_OURS if is_foreign else EDITED
            revision.conflicts.append(
                Problem(f"the {'block' if is_block else 'entry'} '{address}' {cause}", path)
            )
        if len(values) > 1:
            editor.keep_one(address)
        if entry:
            parts.append(Part(address.key, target, address.member, displaced, entry.structural))
            must_move = entry.in_order and address.key in grown
            if must_move:
                editor.remove(address)
            if must_move or not values or _digest(values[0]) != _digest(entry.value):
                containers.update(editor.put(address, entry.value))
                grown.add(address.key)
        elif present and displaced:
            editor.put(address, displaced[0])
        elif present:
            editor.remove(address)

    kept = [key for key in sorted(containers, key=len, reverse=True) if not editor.prune(key)]
    _remove_unless_needed(editor, structure)
    created = owned.created or found is None
    if parts:
        parts.sort(key=lambda part: (part.key, part.member or ""))
        revision.record = Document(tuple(parts), created, tuple(sorted(kept)))
    is_gone = not parts and created and editor.is_blank()
    after = None if is_gone else Content("file", editor.encode())
    if (after is None) != (found is None) or (after and editor.text != original):
        save = bool(revision.conflicts) or replaces_a_merge
        revision.change = Change(path, found, after, save=save, shared=True)
    return revision


def _remove_unless_needed(editor: Editor, structure: Sequence[Address]) -> None:
    """What else is in the file may be the user's, and cannot do without such entries as its version."""
    whole = editor.text
    for address in structure:
        editor.remove(address)
    if not editor.is_blank():
        editor.text = whole


def digests_at(editor: Editor, address: Address) -> list[str]:
    """One for each copy of a block or an entry, as a lock would record it."""
    return [_digest(editor.to_record(value)) for value in editor.copies(address)]


def _digest(value: Any) -> str:
    return digest(json.dumps(value, sort_keys=True, default=str).encode())
