"""Decoding text, finding lines in it, and wording messages."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from skillkit._base.errors import Unreadable


def decode(data: bytes, encoding: str = "utf-8-sig") -> str:
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Unreadable("is not UTF-8 text; save it as UTF-8", line) from None
    if "\0" in text:
        raise Unreadable("holds NUL bytes, so it is not UTF-8 text; save it as UTF-8")
    return text


def decode_text(data: bytes) -> str:
    """Text without a BOM and with plain line feeds."""
    text = decode(data)
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def find_line(text: str, *words: str) -> int:
    """The line of the last word that is found, or 0. Each is looked for from where the one before it is."""
    line = offset = 0
    for word in words:
        if found := re.compile(rf"(?<![\w-]){re.escape(word)}(?![\w-])").search(text, offset):
            offset = found.start()
            line = line_at(text, offset)
    return line


def plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def display_path(path: Path, base: Path) -> str:
    """`path` for a message: relative to `base`, if it lies there."""
    return (path.relative_to(base) if path.is_relative_to(base) else path).as_posix()


def first_few(names: Sequence[str], most: int = 3) -> str:
    """The first few names, and how many more there are."""
    if len(names) <= most + 1:
        return ", ".join(names)
    return f"{', '.join(names[:most])} and {len(names) - most} more"


def map_text(value: Any, change: Callable[[str], str]) -> Any:
    """Parsed data with `change` applied to each string that is not a key."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, Mapping):
        return {key: map_text(member, change) for key, member in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(map_text(member, change) for member in value)
    return value
