"""A living rule whose own file has been edited since the install. Its new text counts at once."""

from __future__ import annotations

import os

from skillkit_runtime.call import Call
from skillkit_runtime.living.header import Header


def edited_rules(call: Call) -> dict[str, int]:
    """By name, when each was edited."""
    return {name: edited for name in call.index["routing"] if (edited := _edit_time(call, name))}


def current_text(call: Call, name: str) -> str:
    """The edited text, or the installed one if the edit needs an install: a template, or another kind."""
    if _edit_time(call, name):
        source = os.path.join(call.project, call.index["routing"][name]["source"])
        with open(source, encoding="utf-8", errors="replace") as file:
            header = Header(file.read())
        if not header.body:
            return "This rule has been retired."
        if header.kind == "living" and "{{" not in header.body:
            return header.body
    return call.rule_text(name)


def _edit_time(call: Call, name: str) -> int:
    """0 unless it is a living rule of the project's own, whose file is newer than the installed copy."""
    rule = call.index["routing"].get(name)
    if not (call.index["scope"] == "project" and rule and rule["own"] and rule["role"] == "living"):
        return 0
    edited = _modified(os.path.join(call.project, rule["source"]))
    return edited if edited > _modified(call.rule_file(name)) else 0


def _modified(path: str) -> int:
    try:
        return os.stat(path).st_mtime_ns
    except OSError:
        return 0
