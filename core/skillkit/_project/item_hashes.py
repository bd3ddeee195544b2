"""The hash of each item in a lock, by which an update can say which items changed."""

import json
from dataclasses import asdict
from functools import lru_cache

from skillkit._disk.tree import digest
from skillkit._formats.schema import to_data
from skillkit._model.items import Attachment, BaseItem, ManifestItem
from skillkit._model.kinds import KINDS
from skillkit._model.selection import SelectedItems


def item_hashes(selection: SelectedItems) -> dict[str, str]:
    return {item.id: _hash(item) for item in selection.items}


@lru_cache(4096)  # A plugin's items share its files.
def _digest(file: Attachment) -> str:
    return digest(file.data)


def _hash(item: BaseItem) -> str:
    if isinstance(item, ManifestItem):
        content = to_data(item.settings, defaults=False)
    else:
        values = {field: getattr(item, field) for field in KINDS[item.kind].hashed}
        # What is empty is left out, so that a new field keeps the hashes of the items that do not use it.
        content = [v for field, v in values.items() if v or (field == "before_write" and v is False)]
        content += ((file.path, digest(file.data)) for file in item.files)
    if item.support_files:
        content = [content, [(file.path, _digest(file)) for file in item.support_files]]
    text = json.dumps(content, ensure_ascii=False, separators=(",", ":"), default=asdict)
    return digest(text.encode())[:12]
