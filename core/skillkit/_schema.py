"""Reading the versioned files that people write, into checked structures."""

import json
import re
import tomllib
from typing import Any, TypeVar

import msgspec

from skillkit._errors import Unreadable, suggestion

FORMAT = 1
T = TypeVar("T")
_UNSEEN = {"\xa0": "a no-break space", "\r": "a line break that is CR alone"}
# The time that tomllib takes grows with the square of a key's parts.
_KEY_PARTS = 200
_LONG_KEY = rf"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){{{_KEY_PARTS}}}"""


class Table(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A table in which a misspelt key is an error."""


def decode(data: bytes, encoding: str = "utf-8-sig") -> str:
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        raise Unreadable(
            "is not UTF-8 text; save it as UTF-8", data.count(b"\n", 0, error.start) + 1
        ) from None
    if "\0" in text:
        raise Unreadable("holds NUL bytes, so it is not UTF-8 text; save it as UTF-8")
    return text


def decode_text(data: bytes) -> str:
    """Text without a BOM and with plain line feeds."""
    return decode(data).replace("\r\n", "\n").replace("\r", "\n")


def parse_toml(text: str) -> dict[str, Any]:
    if text.count(".") >= _KEY_PARTS and (key := re.search(_LONG_KEY, text)):
        raise Unreadable(f"has a key of over {_KEY_PARTS} parts", text.count("\n", 0, key.start()) + 1)
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"at line (\d+), column (\d+)", str(error))
        line, column = map(int, place.groups()) if place else (0, 0)
        found = text.split("\n")[line - 1][column - 1 : column] if place else ""
        unseen = f"; there is {_UNSEEN[found]}" if found in _UNSEEN else ""
        raise Unreadable(f"is not valid TOML: {error}{unseen}", line) from None
    except ValueError:  # Python's limit on the digits of an integer
        raise Unreadable("has a number that is too long") from None
    except RecursionError:
        raise Unreadable("is nested too deeply") from None


def parse_json(text: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise Unreadable(f"is not valid JSON: {error.msg.removesuffix(' at')}", error.lineno) from None
    except ValueError:  # Python's limit on the digits of an integer
        raise Unreadable("has a number that is too long") from None
    except RecursionError:
        raise Unreadable("is nested too deeply") from None


def check_format(data: Any) -> None:
    version = data.get("format", FORMAT) if isinstance(data, dict) else FORMAT
    if not isinstance(version, int):
        raise Unreadable(f"`format` must be a number without quotes, such as {FORMAT}")
    if version != FORMAT:
        raise Unreadable(f"has format {version!r}, and this skillkit reads format {FORMAT}; upgrade skillkit")


def load_toml(text: str, schema: type[T]) -> T:
    data = parse_toml(text)
    check_format(data)
    return convert(data, schema, text)


def load_json(text: str, schema: type[T]) -> T:
    data = parse_json(text)
    check_format(data)
    return convert(data, schema)


def convert(data: Any, schema: type[T], text: str = "") -> T:
    """Check `data` against `schema`. `text` is what it was parsed from, to find the line of a mistake."""
    try:
        return msgspec.convert(data, schema)
    except msgspec.ValidationError as error:
        cause, _, place = str(error).partition(" - at `$")
        place = place.strip(".`")
        keys = re.findall(r"[A-Za-z_]\w*", place)
        if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", cause):
            keys.append(unknown[1])
            cause = f"unknown key '{unknown[1]}'{suggestion(unknown[1].lower(), _field_names(schema))}"
        cause = cause.replace("Object missing required field", "needs")
        raise Unreadable(f"{place}: {cause}" if place else cause, _line_of(keys, text)) from None


def _field_names(schema: type) -> set[str]:
    definitions = msgspec.json.schema(schema).get("$defs", {}).values()
    return {name for definition in definitions for name in definition.get("properties", ())}


def _line_of(keys: list[str], text: str) -> int:
    """The line of the innermost key, when only one line can be meant."""
    if not keys:
        return 0
    key = re.compile(rf"""(?:^|[\s\[{{,.])["']?{re.escape(keys[-1])}["']?\s*[=\].]""")
    lines = [number for number, line in enumerate(text.split("\n"), 1) if key.search(line)]
    return lines[0] if len(lines) == 1 else 0
