"""Checking parsed files against dataclasses, with pydantic, and turning dataclasses back into data.

pydantic is slow to import, and a first install may have no file to check, so it is imported on first use.
"""

import json
import re
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from skillkit._base.errors import SkillkitError, Unreadable, suggestion
from skillkit._formats.parsing import parse_json, parse_toml

if TYPE_CHECKING:
    from pydantic import GetCoreSchemaHandler, TypeAdapter
    from pydantic_core import ErrorDetails

FORMAT = 1
"""The format version of a stored file, unless it names another."""
T = TypeVar("T")
_TYPE_NAMES = {
    "string_type": "text",
    "int_type": "a whole number",
    "float_type": "a number",
    "bool_type": "true or false",
    "list_type": "a list",
    "tuple_type": "a list",
    "dict_type": "a table",
    "dataclass_type": "a table",
}


class Table:
    """The base of a dataclass in which an unknown key is an error."""

    __pydantic_config__: ClassVar[dict[str, Any]] = {"extra": "forbid"}


class Limits:
    """In `Annotated`, the limits that `pydantic.Field` takes, such as `ge`, `le` and `pattern`."""

    def __init__(self, **limits: int | str) -> None:
        self._limits = limits

    def __get_pydantic_core_schema__(self, source: Any, handler: "GetCoreSchemaHandler") -> Any:
        return {**handler(source), **self._limits}


def _new_adapter(shape: Any) -> "TypeAdapter[Any]":
    from pydantic import TypeAdapter

    return TypeAdapter(shape)


adapter: Callable[[Any], "TypeAdapter[Any]"] = cache(_new_adapter)


def load_toml(text: str, shape: type[T]) -> T:
    data = parse_toml(text)
    check_format(data)
    return convert(data, shape, text)


def load_json(text: str, shape: type[T], newest: int = FORMAT) -> T:
    data = parse_json(text)
    check_format(data, newest)
    return convert(data, shape)


def is_newer_format(data: Any, newest: int) -> bool:
    return isinstance(data, dict) and isinstance(data.get("format"), int) and data["format"] > newest


def check_format(data: Any, newest: int = FORMAT) -> None:
    version = data.get("format", newest) if isinstance(data, dict) else newest
    if not isinstance(version, int):
        raise Unreadable(f"`format` must be a number without quotes, such as {newest}")
    if not 1 <= version <= newest:
        raise Unreadable(f"has format {version!r}, and this skillkit reads format {newest}; upgrade skillkit")


def convert(data: Any, shape: type[T], text: str = "") -> T:
    """Check `data` against `shape`. `text` is the TOML that it came from, to find the line of a mistake."""
    from pydantic import ValidationError

    try:
        # As JSON, because only there does strict mode take a list for a tuple and a table for a dataclass.
        checked: T = adapter(shape).validate_json(json.dumps(data, default=str), strict=True)
    except ValidationError as error:
        raise _explain(error.errors(), data, shape, text) from None
    except RecursionError:
        raise Unreadable("is nested too deeply") from None
    return checked


def validate(data: Any, shape: type[T], path: str, text: str = "") -> T:
    """Check what the file `path` holds against a dataclass. A mistake raises a `SkillkitError`."""
    try:
        return convert(data, shape, text)
    except Unreadable as error:
        raise SkillkitError(error.at(path)) from None


def to_data(value: Any, *, defaults: bool = True) -> Any:
    """A dataclass as dicts and lists. Without `defaults`, fields that have theirs are left out."""
    return adapter(type(value)).dump_python(value, mode="json", exclude_defaults=not defaults)


def _explain(errors: list["ErrorDetails"], data: Any, shape: Any, text: str) -> Unreadable:
    """Report one mistake. An unknown key comes first, since a misspelt one also shows as a missing one."""
    unknown = [error for error in errors if error["type"] == "unexpected_keyword_argument"]
    first_place = _keys_in(data, errors[0])
    # Each branch of a union has an error of its own. The deepest comes from the branch that was meant.
    branches = [error for error in errors if _keys_in(data, error)[: len(first_place)] == first_place]
    error = unknown[0] if unknown else max(branches, key=lambda error: len(_keys_in(data, error)))
    keys = _keys_in(data, error)
    line = _line_of(keys, text)
    if unknown:
        key = str(keys.pop())
        cause = f"unknown key '{key}'{suggestion(key.lower(), _field_names(shape))}"
    elif error["type"] == "missing":
        cause = f"needs `{error['loc'][-1]}`"
    elif error["type"] in _TYPE_NAMES:
        types = [_TYPE_NAMES.get(other["type"]) for other in branches if _keys_in(data, other) == keys]
        cause = f"must be {' or '.join(dict.fromkeys(filter(None, types)))}"
    else:
        cause = error["msg"][0].lower() + error["msg"][1:]
    place = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in keys).removeprefix(".")
    return Unreadable(f"{place}: {cause}" if place else cause, line)


def _keys_in(data: Any, error: "ErrorDetails") -> list[str | int]:
    """The way to an error's value, without the labels that pydantic adds for the branches of a union."""
    keys = []
    for key in error["loc"]:
        if (isinstance(data, dict) and key in data) or (isinstance(data, list) and key in range(len(data))):
            keys.append(key)
            data = data[key]  # type: ignore[index]
    return keys


def _field_names(shape: Any) -> set[str]:
    schema = adapter(shape).json_schema()
    tables = (schema, *schema.get("$defs", {}).values())
    return {name for table in tables for name in table.get("properties", ())}


def _line_of(keys: list[str | int], text: str) -> int:
    """The line of the innermost key, when only one line can be meant."""
    names = [key for key in keys if isinstance(key, str)]
    if not names:
        return 0
    key = re.compile(rf"""(?:^|[\s\[{{,.])["']?{re.escape(names[-1])}["']?\s*[=\].]""")
    lines = [number for number, line in enumerate(text.split("\n"), 1) if key.search(line)]
    return lines[0] if len(lines) == 1 else 0
