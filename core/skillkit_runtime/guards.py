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
    guards = call.index["guards"]
    changed = changed_files(call) if any(guard["paths"] or guard["header"] for guard in guards) else {}
    for guard in guards:
        if subject := _violation(call, guard, changed):
            return f"The guard {guard['id']} denied {subject}: {guard['message']}"
    return ""


def reminders(call: Call) -> list[str]:
    return [
        f"Reminder {pattern['id']}, for {path}: {pattern['message']}"
        for pattern in call.index["patterns"]
        for path in within(pattern["paths"], call.writes, call.ignore_case)
        if re.search(pattern["pattern"], _text(call.file(path)), re.MULTILINE)
        and call.memory.first_time(f"pattern {pattern['id']} {path}")
    ]


def _violation(call: Call, guard: Json, changed: dict[str, str]) -> str:
    command = call.event.command
    if guard["command"] and command and re.search(guard["command"], command, re.MULTILINE):
        return "this command"
    if not guard["paths"] and not guard["header"]:
        return ""
    for path in within(guard["paths"], changed, call.ignore_case):
        if not guard["header"] or re.search(guard["header"], _head(changed[path]), re.MULTILINE):
            return f"a change to {path}"
    return ""


def changed_files(call: Call) -> dict[str, str]:
    """By its path in the project, each file that would change. That includes those in a removed folder."""
    changed = {path: call.file(path) for path in call.writes + call.removes}
    removed = {f"{path}/": call.file(path) for path in call.removes}
    if call.removes_root:
        removed[""] = call.root
    for prefix, top in removed.items():
        if os.path.islink(top):
            continue
        for folder, _, names in os.walk(top):
            inner = prefix + os.path.join(folder, "")[len(top) + 1 :].replace(os.sep, "/")
            changed |= {inner + name: os.path.join(folder, name) for name in names}
    return changed


def _head(path: str) -> str:
    return "\n".join(_text(path).split("\n", _HEADER_LINES)[:_HEADER_LINES])


def _text(path: str) -> str:
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return ""
    with open(path, encoding="utf-8", errors="replace") as file:
        return file.read(_SEARCHED_BYTES).lstrip("\ufeff")
