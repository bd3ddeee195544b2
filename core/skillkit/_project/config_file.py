"""Editing skillkit.toml. It is the user's file, so an edit keeps all that it does not change."""

from collections.abc import Mapping, Sequence

from skillkit._base.text import decode, decode_text
from skillkit._formats.editors.base import MISSING, Address
from skillkit._formats.editors.toml import TomlEditor
from skillkit._formats.parsing import parse_toml
from skillkit._formats.schema import FORMAT

_SAVED_BY_US = {"format", "sources", "harnesses", "profiles", "languages"}


def save(data: bytes | None, lists: Mapping[str, Sequence[str]]) -> tuple[bytes, list[str]]:
    """The file with `lists` set, and the keys that were added to a file that was already there."""
    if data is None:
        return _new_file({"format": FORMAT, **lists}).encode(), []
    editor, added = TomlEditor(decode(data, "utf-8")), []
    for key, values in lists.items():
        if editor.get(Address((key,))) is MISSING:
            editor.put(Address((key,)), list(values))
            added.append(key)
        else:
            editor.set_list((key,), values)
    return editor.encode(), added


def without_selection(data: bytes, *, created: bool, added: Sequence[str]) -> bytes | None:
    """What an uninstall leaves: nothing of a file that is all ours, and otherwise all that the user wrote."""
    if created:
        text = decode_text(data)
        values = parse_toml(text)
        return None if values.keys() <= _SAVED_BY_US and text == _new_file(values) else data
    editor = TomlEditor(decode(data, "utf-8"))
    for key in added:
        editor.remove(Address((key,)))
    return editor.encode()


def _new_file(values: Mapping[str, object]) -> str:
    editor = TomlEditor("")
    for key, value in values.items():
        editor.put(Address((key,)), list(value) if isinstance(value, tuple) else value)
    return editor.text
