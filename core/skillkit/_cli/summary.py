"""A plan's parts as lines of text and as JSON; `report` lays them out."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any

from skillkit._base.text import first_few, plural
from skillkit._cli.output import problem_as_json
from skillkit._disk.lock import Pin
from skillkit._disk.repository import tracked
from skillkit._model.artifacts import (
    BRINGS,
    COMES_ALONG,
    LEFT_OUT,
    NOT_DELIVERED,
    RENAMED_COMMAND,
    RENAMED_DUPLICATE,
    SKIPPED,
    Note,
)
from skillkit._model.harness import NextStep
from skillkit._model.kinds import KINDS
from skillkit._project.plan import InternalPlan
from skillkit._select.picks import NEEDED_BY
from skillkit._sources.spec import GitSource, parse_source

_ITEMS_PER_NOTE = 2
_MOST_ITEMS = 20
_LIST_CHARACTERS = 140


def as_json(plan: InternalPlan) -> dict[str, Any]:
    return {
        "harnesses": plan.harnesses,
        "items": plan.item_changes(),
        "changes": [{"path": change.path, "action": change.action} for change in plan.changes],
        "conflicts": [problem_as_json(problem) for problem in plan.conflicts],
        "removed_harnesses": plan.removed_harnesses(),
        "notes": [{"harness": name, "message": n.message, "item": n.item} for name, n in plan.rendered.notes],
        "steps": [{"harness": name, "text": s.text, "command": s.command} for name, s in plan.rendered.steps],
    }


def contents(plan: InternalPlan) -> str:
    """An item that no harness gets is not counted."""
    return f"{kinds(Counter(item.kind for item in plan.delivered_items()))} for {', '.join(plan.harnesses)}"


def kinds(numbers: Counter[str]) -> str:
    return (
        ", ".join(plural(numbers[name], kind.label) for name, kind in KINDS.items() if numbers[name])
        or "no items"
    )


def up_to_date(plan: InternalPlan) -> str:
    return f"Up to date: {contents(plan)}."


def file_counts(plan: InternalPlan) -> str:
    actions = Counter(change.action for change in plan.changes)
    return ", ".join(
        f"{actions[action]} {action}d" for action in ("create", "update", "delete") if actions[action]
    )


def top_paths(plan: InternalPlan) -> list[str]:
    """The files and folders in the project's root in which a plan changes something for git."""
    root = plan.disk.tree.root
    paths = {change.path for change in plan.changes}.difference(plan.disk.private_paths, plan.ignored_output)
    deleted = {change.path for change in plan.changes if change.after is None}
    paths -= deleted - tracked(root, deleted)  # `git add` refuses a path that it has never seen
    return sorted({path.partition("/")[0] for path in paths})


def moves(plan: InternalPlan) -> dict[str, str]:
    """A line for each source that moves to another commit."""
    lines = {}
    earlier_refs = {pin.commit: text for lock in plan.disk.history for text, pin in lock.sources.items()}
    for text, (old, new) in plan.moved_pins().items():
        root = plan.disk.tree.root
        source, earlier = parse_source(text, root), parse_source(earlier_refs.get(old.commit, text), root)
        assert isinstance(source, GitSource)
        assert isinstance(earlier, GitSource)
        lines[text] = f"{source.at('')}: {_version(earlier, old)} -> {_version(source, new)}"
    return lines


def _version(source: GitSource, pin: Pin) -> str:
    name = pin.tag or ("" if pin.commit.startswith(source.ref) else source.ref)
    return f"{name} ({pin.commit[:7]})" if name else pin.commit[:7]


def changes(plan: InternalPlan, *, in_full: bool) -> list[str]:
    """What is removed is always named in full."""
    lines = [first_few(list(moves(plan).values()))] if plan.moved_pins() else []
    along = _needers(plan)
    for verb, ids in plan.item_changes().items():
        if ids:
            ids.sort(key=lambda id: id in along)  # What the user asked for must not be cut off.
            lines.append(
                f"{verb}: {', '.join(ids) if in_full or verb == 'removed' else _those_that_fit(ids)}"
            )
    if harnesses := plan.removed_harnesses():
        lines.append(f"removed harnesses: {', '.join(harnesses)}")
    return lines


def how_to_drop(plan: InternalPlan) -> str:
    """A line about the new items that came unasked, if there are any."""
    needers = _needers(plan)
    new = [
        id for id in plan.item_changes()["added"] if id in needers and id not in plan.selection.personal_ids
    ]
    if not new:
        return ""
    example = min(new, key=lambda id: needers[id] in needers)  # One that a pick needs takes most with it.
    user = " --user" if plan.context and plan.context.target == "user" else ""
    command = f"`skillkit uninstall{user} {example}`"
    if len(new) == 1:
        return f"1 item came along with your picks. {command} drops it."
    return f"{len(new):,} items came along with your picks. {command} drops one, and what only it needs."


def _needers(plan: InternalPlan) -> dict[str, str]:
    """By the id of each item that only came along, the item that needs it."""
    reasons = plan.selection.reasons.items()
    return {
        id: why.removeprefix(NEEDED_BY).partition(",")[0] for id, why in reasons if why.startswith(NEEDED_BY)
    }


def _those_that_fit(names: Sequence[str]) -> str:
    lengths = accumulate(len(name) + 2 for name in names)
    return first_few(names, max(1, sum(length <= _LIST_CHARACTERS for length in lengths)))


def is_major(note: Note) -> bool:
    """It says that something is missing, has come unasked, or has another name."""
    starts = (LEFT_OUT, NOT_DELIVERED, SKIPPED, COMES_ALONG, BRINGS, RENAMED_COMMAND, RENAMED_DUPLICATE)
    return note.message.startswith(starts)


def note_lines(notes: Iterable[tuple[str, Note]], *, verbose: bool = False) -> list[str]:
    """One line for each message, however many items and harnesses it is about."""
    items: dict[tuple[str, str], list[Note]] = defaultdict(list)
    for harness, note in dict.fromkeys(notes):
        items[note.message, harness].append(note)
    harnesses: dict[str, list[str]] = defaultdict(list)
    for (_, harness), alike in items.items():
        harnesses[_with_items(alike, verbose)].append(harness)
    return [f"{', '.join(names)}: {line}" if any(names) else line for line, names in harnesses.items()]


def _with_items(alike: Sequence[Note], verbose: bool) -> str:
    message, ids = alike[0].message, [note.item for note in alike if note.item]
    if not ids:
        return message
    if message in (RENAMED_COMMAND, RENAMED_DUPLICATE):
        ids = sorted(id.removeprefix("command/") for id in ids)
        return f"{message} ({', '.join(ids) if verbose else _those_that_fit(ids)})"
    most = _MOST_ITEMS if is_major(alike[0]) else _ITEMS_PER_NOTE
    return f"{message} ({first_few(ids, len(ids) if verbose else most)})"


def step_lines(steps: Iterable[tuple[str, NextStep]]) -> list[str]:
    return [
        f"{harness}: {step.text}: {shlex.join(step.command)}" if step.command else f"{harness}: {step.text}"
        for harness, step in steps
    ]
