"""Mending what would make the strictest harness drop an item."""

from dataclasses import replace

from skillkit._model.items import BaseItem
from skillkit._read.items import DESCRIPTION_LIMIT


def portable(item: BaseItem) -> BaseItem:
    """Each change is named in the item's `remarks`."""
    return _with_short_description(item)


def _with_short_description(item: BaseItem) -> BaseItem:
    """Cut at a word. Some harnesses count UTF-16 units, so we do."""
    if len(item.description) <= DESCRIPTION_LIMIT or item.kind not in ("skill", "command"):
        return item
    head = item.description.encode("utf-16-le")[: (DESCRIPTION_LIMIT - 3) * 2].decode("utf-16-le", "ignore")
    if " " in head[-40:]:
        head = head.rpartition(" ")[0]
    remark = f"description shortened to {DESCRIPTION_LIMIT:,} characters"
    return replace(item, description=head.rstrip(" ,;:") + "...", remarks=(*item.remarks, remark))
