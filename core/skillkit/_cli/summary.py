"""A plan as a short report, and as JSON."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

from skillkit._base.text import count, some
from skillkit._cli.output import problem_as_json, say
from skillkit._model.artifacts import Note
from skillkit._model.harness import NextStep
from skillkit._model.items import KINDS
from skillkit._project.plan import Plan


def as_json(plan: Plan) -> dict[str, Any]:
    return {
        "harnesses": plan.harnesses,
        "items": plan._item_changes(),
        "changes": [{"path": change.path, "action": change.action} for change in plan.changes],
        "conflicts": [problem_as_json(problem) for problem in plan.conflicts],
        "notes": [{"harness": harness, **asdict(note)} for harness, note in plan.notes],
        "steps": [{"harness": harness, **asdict(step)} for harness, step in plan.steps],
    }


def contents(plan: Plan) -> str:
    kinds = Counter(item.kind for item in plan.selection.items)
    parts = [count(kinds[kind], kind) for kind in KINDS if kinds[kind]]
    parts += [count(len(plan.selection.mcp), "MCP server")] * bool(plan.selection.mcp)
    return f"{', '.join(parts) or 'no items'} for {', '.join(plan.harnesses)}"


def up_to_date(plan: Plan) -> str:
    return f"Up to date: {contents(plan)}."


def file_counts(plan: Plan) -> str:
    actions = Counter(change.action for change in plan.changes)
    return ", ".join(
        f"{actions[action]} {action}d" for action in ("create", "update", "delete") if actions[action]
    )


def show_items(plan: Plan) -> None:
    for verb, ids in plan._item_changes().items():
        if ids:
            say(f"  {verb}: {some(ids, 20)}")


def show_notes(notes: Iterable[tuple[str, Note]]) -> None:
    """One line for each message, however many items and harnesses it is about."""
    items: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for harness, note in notes:
        items[note.message, harness][note.item] = None
    # A renamed item must be named, or the user cannot call it.
    harnesses: dict[tuple[str, str], list[str]] = defaultdict(list)
    renames: dict[tuple[str, str], list[str]] = defaultdict(list)
    for (message, harness), names in items.items():
        if message.startswith("renamed"):
            for name in names:
                renames[message, name].append(harness)
        else:
            harnesses[message, some([name for name in names if name], 2)].append(harness)
    renamed: dict[tuple[str, tuple[str, ...]], list[str]] = defaultdict(list)
    for (message, name), where in renames.items():
        renamed[message, tuple(where)].append(name.removeprefix("command/"))
    lines = [(where, message, about) for (message, about), where in harnesses.items()]
    lines += [(list(where), message, ", ".join(names)) for (message, where), names in renamed.items()]
    if lines:
        say("Notes:", style="bold")
    for where, message, about in lines:
        say(f"  {', '.join(where) + ': ' if any(where) else ''}{message}{f' ({about})' if about else ''}")


def show_steps(steps: Sequence[tuple[str, NextStep]], heading: str = "To take effect:") -> None:
    if steps:
        say(heading, style="bold")
    for harness, step in steps:
        say(f"  {harness}: {step.text}{f': {shlex.join(step.command)}' if step.command else ''}")
