"""Keeping a harness from attaching a rule to a read when the engine has already given it with a write."""

from __future__ import annotations

import os

from skillkit_runtime.call import Call
from skillkit_runtime.index import matches

_SHARE_FOR_RULES = 0.8
"""Of the harness's limit on context. The rest is for the rules' headings and for other notes."""


def prevent(call: Call) -> None:
    """The harness can only drop all that it would attach, so the engine then delivers the other rules."""
    rows = call.index["rules"]
    matching = matches(rows, call.reads, call.ignore_case)
    attached_now = [name for name in matching if call.memory.first_time(f"attached {name}")]
    if not any(call.memory.knows(f"rule {name}") for name in attached_now):
        return
    # Twice is better than never: nothing may be dropped that the engine cannot give in its place.
    size = sum(os.path.getsize(call.rule_file(name)) for name in attached_now)
    is_too_long = size > call.event.limit * _SHARE_FOR_RULES
    harness_matches_more = any(glob.startswith("!") for _, _, glob, _ in rows)
    if is_too_long or harness_matches_more or call.index["scope"] != "project":
        return
    ours = {name for *_, names in rows for name in names}
    if call.event.drop_attached_rules(call.root, call.reads, ours):
        call.event.rules = "deliver"
