"""Editing skillkit.toml. It is the user's file, so an edit keeps all that it does not change."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from skillkit._base.errors import NOTHING_WRITTEN, SkillkitError, Unreadable
from skillkit._base.text import decode, decode_text
from skillkit._formats.editors.base import MISSING, Address, KeyPath
from skillkit._formats.editors.toml import TomlEditor
from skillkit._formats.parsing import parse_toml
from skillkit._formats.schema import FORMAT, to_data

_SAVED_BY_US = {"format", "sources", "harnesses", "profiles", "languages", "picks", "on_demand"}


def save(data: bytes | None, path: str, settings: Mapping[str, Any]) -> tuple[bytes, list[str]]:
    """The file with `settings` set, and the keys that were added to a file that was already there.

    Each value is a list of strings, but for `picks`.
    """
    values = dict(settings)
    if "picks" in values:
        values["picks"] = {
            source: to_data(picks, defaults=False) for source, picks in values["picks"].items()
        }
    if data is None:
        return _new_file({"format": FORMAT, **values}).encode(), []
    with _editing(data, path) as editor:
        added = [key for key in values if editor.get(Address((key,))) is MISSING]
        for key, value in values.items():
            _set(editor, (key,), value)
    return editor.encode(), added


def without_selection(data: bytes, path: str, *, created: bool, added: Sequence[str]) -> bytes | None:
    """What an uninstall leaves: nothing of a file that is all ours, and otherwise all that the user wrote."""
    if created:
        text = decode_text(data)
        values = parse_toml(text)
        is_as_we_write_it = sorted(text.split()) == sorted(_new_file(values).split())
        return None if values.keys() <= {*_SAVED_BY_US, *added} and is_as_we_write_it else data
    with _editing(data, path) as editor:
        for key in added:
            editor.remove(Address((key,)))
    return editor.encode()


@contextmanager
def _editing(data: bytes, path: str) -> Iterator[TomlEditor]:
    try:
        yield TomlEditor(decode(data, "utf-8"))
    except Unreadable as error:
        raise SkillkitError(error.at(path), remedy=NOTHING_WRITTEN) from None


def _set(editor: TomlEditor, key: KeyPath, value: Any) -> None:
    present = editor.get(Address(key))
    if isinstance(value, dict):
        if present == value or editor.set_inline_table(key, value):
            return
        for name in () if present is MISSING else present.keys() - value.keys():
            editor.remove(Address((*key, name)))
        for name, member in value.items():
            _set(editor, (*key, name), member)
    elif present is MISSING:
        editor.put(Address(key), list(value) if isinstance(value, tuple) else value)
    elif present != list(value):
        editor.set_list(key, value)


def _new_file(values: Mapping[str, object]) -> str:
    editor = TomlEditor("")
    for key, value in values.items():
        _set(editor, (key,), value)
    return editor.text
