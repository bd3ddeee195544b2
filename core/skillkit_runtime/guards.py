"""Guards, which deny a call, and patterns, which remind after a write."""

from __future__ import annotations

import os
import re

from skillkit_runtime import Json
from skillkit_runtime.call import Call
from skillkit_runtime.index import within

_HEADER_LINES = 10
_SEARCHED_BYTES = 1 << 20


def denial(call: Call) -> str:
    """Why the call must not be made, or an empty string."""
    for guard in call.index["guards"]:
        if subject := _violation(call, guard):
            return f"The guard {guard['id']} denied {subject}: {guard['message']}"
    return ""


def reminders(call: Call) -> list[str]:
    return [
        f"Reminder {pattern['id']}, for {path}: {pattern['message']}"
        for pattern in call.index["patterns"]
        for path in within(pattern["paths"], call.writes)
        if re.search(pattern["pattern"], _text(call, path), re.MULTILINE)
        and call.memory.first_time(f"pattern {pattern['id']} {path}")
    ]


def _violation(call: Call, guard: Json) -> str:
    command = call.event.command
    if guard["command"] and command and re.search(guard["command"], command, re.MULTILINE):
        return "this command"
    if not guard["paths"] and not guard["header"]:
        return ""
    for path in within(guard["paths"], [*call.writes, *call.removes, *_in_removed_folders(call)]):
        if not guard["header"] or re.search(guard["header"], _head(call, path), re.MULTILINE):
            return f"a change to {path}"
    return ""


def _in_removed_folders(call: Call) -> list[str]:
    return [
        os.path.relpath(os.path.join(folder, name), call.root).replace(os.sep, "/")
        for removed in call.removes
        for folder, _, names in os.walk(os.path.join(call.root, removed))
        for name in names
    ]


def _head(call: Call, path: str) -> str:
    return "\n".join(_text(call, path).split("\n", _HEADER_LINES)[:_HEADER_LINES])


def _text(call: Call, path: str) -> str:
    full = os.path.join(call.root, path)
    if not os.path.isfile(full):
        return ""
    with open(full, encoding="utf-8", errors="replace") as file:
        return file.read(_SEARCHED_BYTES).lstrip("\ufeff")
