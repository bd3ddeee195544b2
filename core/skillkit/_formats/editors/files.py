"""Choosing the editor for a file."""

import stat
from pathlib import Path
from typing import Any

from skillkit._base.disk import disk
from skillkit._base.errors import Unreadable
from skillkit._base.text import decode
from skillkit._formats.editors.base import MISSING, Address, Editor, KeyPath
from skillkit._formats.editors.blocks import BlockEditor
from skillkit._formats.editors.jsonc import JsonEditor
from skillkit._formats.editors.lines import LineEditor
from skillkit._formats.editors.toml import TomlEditor

_BY_SUFFIX: dict[str, type[Editor]] = {"json": JsonEditor, "jsonc": JsonEditor, "toml": TomlEditor}


def editor_for(name: str, data: bytes | None) -> Editor:
    """The editor for a file's format. `data` is None for a new file."""
    suffix = name.rpartition(".")[2].lower()
    has_lines = suffix.endswith(("ignore", "gitattributes"))
    editor = LineEditor if has_lines else _BY_SUFFIX.get(suffix, BlockEditor)
    return editor(editor.seed if data is None else decode(data, "utf-8"))


def value_in(path: Path, key: KeyPath) -> Any:
    """The value of `key` in a file, or None if the file cannot be read or lacks the key."""
    try:
        is_file = disk.exists(path) and stat.S_ISREG(disk.stat(path).st_mode)
        value = editor_for(path.name, disk.read(path) if is_file else None).get(Address(key))
    except (Unreadable, OSError):
        return None
    return None if value is MISSING else value
