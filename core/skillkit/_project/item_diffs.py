"""What changed in the items themselves between two selections, whatever harnesses they go to."""

import json
from collections.abc import Iterator
from difflib import unified_diff

from skillkit._base.disk import disk
from skillkit._formats.schema import to_data
from skillkit._model.items import BaseItem, ManifestItem
from skillkit._model.selection import SelectedItems


def written_text(item: BaseItem) -> bytes:
    """An item's own file, or the settings of one that has none."""
    if isinstance(item, ManifestItem):
        settings = json.dumps(to_data(item.settings, defaults=False), indent=2, ensure_ascii=False)
        return f"{settings}\n".encode()
    return disk.read(item.path)


def item_diffs(before: SelectedItems, after: SelectedItems) -> Iterator[tuple[str, list[str]]]:
    """Each file that is new or has changed, by a name that starts with its item's id, as a unified diff."""
    old, new = _files(before), _files(after)
    remaining = {item.id for item in after.items}
    for name in sorted(old.keys() | new.keys()):
        was, now = old.get(name, b""), new.get(name, b"")
        is_in_removed_item = name not in new and "/".join(name.split("/")[:2]) not in remaining
        if was == now or is_in_removed_item:
            continue
        if b"\0" in was + now:
            yield name, [f"Binary file {name} differs"]
        elif lines := list(unified_diff(_lines(was), _lines(now), f"a/{name}", f"b/{name}", lineterm="")):
            yield name, lines


def _files(selection: SelectedItems) -> dict[str, bytes]:
    files = {}
    for item in selection.items:
        files[item.id] = written_text(item)
        files |= {f"{item.id}/{file.path}": file.data for file in item.files}
    # A plugin's files may hold its items once more.
    own = {item.path for item in selection.markdown_items}
    own |= {file.origin for item in selection.items for file in item.files if file.origin}
    support = (file for item in selection.items for file in item.support_files if file.origin not in own)
    return files | {file.path: file.data for file in support}


def _lines(data: bytes) -> list[str]:
    return data.decode("utf-8-sig", errors="replace").splitlines()
