"""A plan as a short report, and as JSON."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

from skillkit._base.text import count, some
from skillkit._cli.output import problem_as_json, say
from skillkit._model.artifacts import LEFT_OUT, RENAMED_COMMAND, RENAMED_DUPLICATE, UNEXPLAINED, Note
from skillkit._model.harness import NextStep
from skillkit._model.kinds import KINDS
from skillkit._project.plan import InternalPlan

_ITEMS_PER_NOTE = 2
_MOST_ITEMS = 20


def as_json(plan: InternalPlan) -> dict[str, Any]:
    return {
        "harnesses": plan.harnesses,
        "items": plan.item_changes(),
        "changes": [{"path": change.path, "action": change.action} for change in plan.changes],
        "conflicts": [problem_as_json(problem) for problem in plan.conflicts],
        "notes": [{"harness": harness, **asdict(note)} for harness, note in plan.rendered.notes],
        "steps": [{"harness": harness, **asdict(step)} for harness, step in plan.rendered.steps],
    }


def contents(plan: InternalPlan) -> str:
    """An item that no harness gets is not counted."""
    numbers = Counter(item.kind for item in plan.delivered_items())
    parts = [count(numbers[name], kind.label) for name, kind in KINDS.items() if numbers[name]]
    return f"{', '.join(parts) or 'no items'} for {', '.join(plan.harnesses)}"


def up_to_date(plan: InternalPlan) -> str:
    return f"Up to date: {contents(plan)}."


def file_counts(plan: InternalPlan) -> str:
    actions = Counter(change.action for change in plan.changes)
    return ", ".join(
        f"{actions[action]} {action}d" for action in ("create", "update", "delete") if actions[action]
    )


def show_items(plan: InternalPlan) -> None:
    for verb, ids in plan.item_changes().items():
        if ids:
            say(f"  {verb}: {some(ids, _MOST_ITEMS)}")


def show_notes(notes: Iterable[tuple[str, Note]]) -> None:
    """One line for each message, however many items and harnesses it is about."""
    items: dict[tuple[str, str], list[str]] = defaultdict(list)
    for harness, note in dict.fromkeys(notes):
        items[note.message, harness].append(note.item)
    harnesses: dict[str, list[str]] = defaultdict(list)
    for (message, harness), ids in items.items():
        harnesses[_with_items(message, [id for id in ids if id])].append(harness)
    if harnesses:
        say("Notes:", style="bold")
    for line, names in harnesses.items():
        say(f"  {', '.join(names)}: {line}" if any(names) else f"  {line}")


def _with_items(message: str, ids: list[str]) -> str:
    if not ids:
        return message
    if message in (RENAMED_COMMAND, RENAMED_DUPLICATE):  # The user needs each new name in order to call it.
        return f"{message} ({', '.join(id.removeprefix('command/') for id in ids)})"
    is_omission = message == UNEXPLAINED or message.startswith(f"{LEFT_OUT}:")
    return f"{message} ({some(ids, _MOST_ITEMS if is_omission else _ITEMS_PER_NOTE)})"


def show_steps(steps: Sequence[tuple[str, NextStep]], heading: str = "To take effect:") -> None:
    if steps:
        say(heading, style="bold")
    for harness, step in steps:
        command = f": {shlex.join(step.command)}" if step.command else ""
        say(f"  {harness}: {step.text}{command}")
