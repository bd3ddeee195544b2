"""Planning for a file that we share: each block or entry is compared on its own."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from skillkit._base.errors import Problem, Unreadable
from skillkit._disk.changes import Change
from skillkit._disk.lock import Document, Part
from skillkit._disk.owned import OwnedDocument
from skillkit._disk.tree import Content, digest
from skillkit._formats.editors.base import MISSING, Address, Editor, Key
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
    path: str, found: Content | None, wanted: Mapping[Address, Entry], owned: OwnedDocument
) -> Revision:
    editor = open_editor(path, found)
    original = editor.text
    revision, parts, containers = Revision(), [], set(owned.containers)
    grown: set[Key] = set()
    for address in [*(a for a in owned.parts if a not in wanted), *wanted]:
        entry, value = wanted.get(address), editor.get(address)
        present = None if value is MISSING else _digest(value)
        target = _digest(entry.value) if entry else None
        # A block is ours by its markers. An entry that was there before us stays the user's.
        is_block, is_foreign = isinstance(editor, BlockEditor), bool(present) and address not in owned.parts
        if entry and is_foreign and not is_block and (entry.default or present == target):
            continue
        displaced = owned.displaced.get(address, () if entry and entry.displaces else None)
        is_users = present not in (None, target, *owned.parts.get(address, ()))
        if is_users and displaced is not None:
            displaced = (value,)
        elif is_users:
            cause = NOT_OURS if is_foreign else EDITED
            revision.conflicts.append(
                Problem(f"the {'block' if is_block else 'entry'} '{address}' {cause}", path)
            )
        if entry and target:
            parts.append(Part(address.key, target, address.member, displaced))
            must_move = entry.in_order and address.key in grown
            if must_move:
                editor.remove(address)
            if present != target or must_move:
                containers.update(editor.put(address, entry.value))
                grown.add(address.key)
        elif present and displaced:
            editor.put(address, displaced[0])
        elif present:
            editor.remove(address)

    kept = [key for key in sorted(containers, key=len, reverse=True) if not editor.prune(key)]
    created = owned.created or found is None
    if parts:
        parts.sort(key=lambda part: (part.key, part.member or ""))
        revision.record = Document(tuple(parts), created, tuple(sorted(kept)))
    is_gone = not parts and created and editor.is_blank()
    after = None if is_gone else Content("file", (editor.bom + editor.text).encode())
    if (after is None) != (found is None) or (after and editor.text != original):
        revision.change = Change(path, found, after, save=bool(revision.conflicts), shared=True)
    return revision


def _digest(value: Any) -> str:
    return digest(json.dumps(value, sort_keys=True, default=str).encode())
