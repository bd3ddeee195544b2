"""Keeping what an item's author wrote, for the harness that they wrote it for."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from skillkit._model.keys import find_key
from skillkit._read.frontmatter import FLAGS


def native_fields(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Only slips are mended, such as `Tools` for `tools`: the harness would pass over that limit."""
    native = {}
    for spelling, value in fields.items():
        key = find_key(spelling)
        if key and key.for_skillkit:
            continue
        name = key.name if key and key.name.lower() == spelling.lower() else spelling
        native[name] = with_declared_type(name, value)
    return native


def with_declared_type(name: str, value: Any) -> Any:
    """A flag or a number that was read as text, such as `yes` or `0.70`. A strict harness would refuse it."""
    key = find_key(name)
    if key and key.value == "flag":
        return FLAGS.get(str(value).strip().lower(), value)
    if key and key.value == "number" and isinstance(value, str):
        with suppress(ValueError):
            return float(value)
    return value
