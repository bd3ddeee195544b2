"""Holding a write back until the model has the rules that ask to come before it."""

from __future__ import annotations

from skillkit_runtime.call import Call
from skillkit_runtime.guidance import inventories, rule_texts, space_left
from skillkit_runtime.index import matches

HELD = "This call was held back, and changed nothing, so that you get its rules first."
_HOW_TO_GO_ON = "Make the call again, changed if the rules ask for that. It will then go through."


def reason_to_hold(call: Call) -> str:
    """The rules that this write must wait for, or an empty string if the conversation has them all."""
    due = {
        name: path
        for name, (path, _) in sorted(matches(call.index["held"], call.writes, call.ignore_case).items())
        if f"rule/{name}" not in call.unselected and _can_hold_once(call, name)
    }
    if not due:
        return ""
    living = [name for name in matches(call.index["living"], call.writes, call.ignore_case) if name in due]
    notes = [inventories(call, living), _HOW_TO_GO_ON]
    space = space_left(call, [HELD, *notes])
    return "\n\n".join(filter(None, [HELD, *rule_texts(call, due, space), *notes]))


def _can_hold_once(call: Call, name: str) -> bool:
    """With nowhere to remember the rule, every repeat would be held too. It then comes after the write."""
    return call.memory.first_time(f"rule {name}") and call.memory.knows(f"rule {name}")
