"""The layout of a project's lock, which is made for git to merge.

It is one flat JSON object with one fact to a line. A blank line parts the facts, so that changes to two
neighbours do not touch. `format` comes last, so every other line ends in a comma, and any union of two
locks is still JSON. A fact that both sides changed is then a key that comes twice.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

_TABLES = {"source": "sources", "item": "items", "file": "files"}
_compact = json.JSONEncoder(ensure_ascii=False).encode


def to_lines(data: dict[str, Any]) -> str:
    lines = (f"{_compact(key)}: {_compact(value)}" for key, value in _facts(data))
    return "{\n" + ",\n\n".join(lines) + "\n}\n"


def from_lines(text: str) -> list[dict[str, Any]]:
    """The nested data of a JSON object. Keys that come twice with different values make several versions."""
    objects: list[list[tuple[str, Any]]] = []

    def keep(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        objects.append(pairs)
        return dict(pairs)

    json.loads(text, object_pairs_hook=keep)
    values: dict[str, list[Any]] = defaultdict(list)
    for key, value in objects[-1]:  # The outermost object is the last to be complete.
        if value not in values[key]:
            values[key].append(value)
    return [
        nested({key: found[min(number, len(found) - 1)] for key, found in values.items()})
        for number in range(max(map(len, values.values()), default=1))
    ]


def nested(facts: dict[str, Any]) -> dict[str, Any]:
    """The facts in their tables. Data that is nested already, as in format 1, stays as it is."""
    data: dict[str, Any] = {}
    tables: dict[str, dict[str, Any]] = defaultdict(dict)
    for key, value in facts.items():
        kind, _, name = key.partition(" ")
        if name and kind in _TABLES:
            tables[_TABLES[kind]][name] = value
        elif kind in ("document", "part") and isinstance(value, dict):
            fields = dict(value)
            path = str(fields.pop("path", name))
            document = tables["documents"].setdefault(path, {"parts": []})
            if kind == "part":
                document["parts"].append(fields)
            else:
                document |= fields | {"parts": document["parts"]}
        else:
            data[key] = value
    return data | tables


def _facts(data: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    in_their_own_place = {*_TABLES.values(), "documents", "format"}
    yield from ((key, value) for key, value in data.items() if key not in in_their_own_place)
    for kind, table in _TABLES.items():
        yield from ((f"{kind} {name}", value) for name, value in sorted(data.get(table, {}).items()))
    for path, document in sorted(data.get("documents", {}).items()):
        yield f"document {path}", {key: value for key, value in document.items() if key != "parts"}
        parts = {_label(path, part): {"path": path, **part} for part in document["parts"]}
        yield from sorted(parts.items())
    yield "format", data["format"]


def _label(path: str, part: dict[str, Any]) -> str:
    pointer = "/".join(key.replace("~", "~0").replace("/", "~1") for key in part["key"])
    return f"part {path}#{pointer} {part.get('member', '')}".rstrip()
