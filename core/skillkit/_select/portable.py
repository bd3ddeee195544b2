"""Mending what would make the strictest harness drop an item."""

from collections.abc import Mapping
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Any

from skillkit._model.items import Attachment, BaseItem, Item
from skillkit._read.names import DESCRIPTION_LIMIT
from skillkit._read.native import with_declared_type

_IGNORE_FILES = (".gitignore", ".ignore", ".fdignore")
_NOT_ASCII = "some harnesses drop it, since its name is not ASCII; give it another under [rename]"


def made_portable(item: BaseItem) -> BaseItem:
    """Each change of meaning is named in the item's `remarks`. Some harnesses get a command as a skill."""
    if not (isinstance(item, Item) and item.kind in ("skill", "command")):
        return item
    item = _without_hiding_files(_with_strict_fields(_with_short_description(item)))
    return item if item.name.isascii() else replace(item, remarks=(*item.remarks, _NOT_ASCII))


def _with_short_description(item: Item) -> Item:
    """Cut at a word. Some harnesses count UTF-16 units, so we do."""
    units = item.description.encode("utf-16-le", "surrogatepass")
    if len(units) <= DESCRIPTION_LIMIT * 2:
        return item
    head = units[: (DESCRIPTION_LIMIT - 3) * 2].decode("utf-16-le", "ignore")
    if " " in head[-40:]:
        head = head.rpartition(" ")[0]
    remark = f"description shortened to {DESCRIPTION_LIMIT:,} characters"
    return replace(item, description=head.rstrip(" ,;:") + "...", remarks=(*item.remarks, remark))


def _with_strict_fields(item: Item) -> Item:
    remarks = []

    def mended(fields: Mapping[str, Any]) -> dict[str, Any]:
        strict = {key: _strict_value(key, value) for key, value in fields.items()}
        for key in fields:
            if strict[key] is None and fields[key] is not None:
                remarks.append(f"`{key}` is left out, since some harnesses would drop the item for its value")
                del strict[key]
        return strict

    extra = mended(item.extra)
    overrides = {harness: mended(fields) for harness, fields in item.overrides.items()}
    native = None if item.native_fields is None else mended(item.native_fields)
    remarks = [*item.remarks, *dict.fromkeys(remarks)]
    return replace(item, extra=extra, overrides=overrides, native_fields=native, remarks=tuple(remarks))


def _strict_value(key: str, value: Any) -> Any:
    """The value in the type that a strict harness asks for, or None if it has no such form."""
    if value is None:
        return None
    if key in ("user-invocable", "disable-model-invocation"):
        flag = with_declared_type(key, value)
        return bool(flag) if flag in (0, 1) else None
    if key == "argument-hint" and not isinstance(value, dict):
        return " ".join(map(str, value)) if isinstance(value, list) else str(value)
    if key == "allowed-tools" and isinstance(value, list):
        return value if all(isinstance(name, str) for name in value) else None
    if key in ("argument-hint", "allowed-tools"):
        return value if isinstance(value, str) else None
    return value


def _without_hiding_files(item: Item) -> Item:
    hiding = [file for file in item.files if file.path in _IGNORE_FILES and _hides_the_skill(file)]
    if not hiding:
        return item
    remarks = (f"{file.path} is left out, since it would hide SKILL.md" for file in hiding)
    files = tuple(file for file in item.files if file not in hiding)
    return replace(item, files=files, remarks=(*item.remarks, *remarks))


def _hides_the_skill(file: Attachment) -> bool:
    """The last pattern that matches decides. Some harnesses match in any letter case."""
    is_hidden = False
    for line in file.data.decode(errors="replace").lower().splitlines():
        pattern = line.strip().removeprefix("!").removeprefix("/").removeprefix("**/")
        if fnmatchcase("skill.md", pattern):
            is_hidden = not line.startswith("!")
    return is_hidden
