"""A living rule whose own file has been edited since the install. Its new text counts at once."""

from __future__ import annotations

import os

from skillkit_runtime.call import Call
from skillkit_runtime.living.header import Header


def edited_rules(call: Call) -> dict[str, int]:
    """By name, when each was edited."""
    found = {}
    for name, rule in call.index["routing"].items() if call.index["scope"] == "project" else ():
        if rule["own"] and rule["role"] == "living":
            edited = _modified(os.path.join(call.project, rule["source"]))
            if edited > _modified(call.rule_file(name)):
                found[name] = edited
    return found


def current_text(call: Call, name: str) -> str:
    """A template, or a file that is no living rule any more, needs an install first."""
    rule = call.index["routing"].get(name, {})
    source = os.path.join(call.project, rule.get("source", ""))
    is_ours = call.index["scope"] == "project" and rule.get("own") and rule["role"] == "living"
    if is_ours and _modified(source) > _modified(call.rule_file(name)):
        with open(source, encoding="utf-8", errors="replace") as file:
            header = Header(file.read())
        if not header.body:
            return "This rule has been retired."
        if header.kind == "living" and "{{" not in header.body:
            return header.body
    return call.rule_text(name)


def _modified(path: str) -> int:
    try:
        return os.stat(path).st_mtime_ns
    except OSError:
        return 0
