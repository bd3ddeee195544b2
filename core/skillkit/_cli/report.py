"""The report of a run, on one screen: what changed, what needs action, and what else is new."""

import math
import shutil
import sys
from collections.abc import Sequence

from skillkit._base.errors import NOTHING_WRITTEN
from skillkit._base.text import plural
from skillkit._cli import summary
from skillkit._cli.output import say, show_section
from skillkit._cli.reported_notes import ReportedNotes
from skillkit._model.artifacts import Note
from skillkit._project.plan import InternalPlan
from skillkit._render.budget import budget

_ROWS = 20
"""With the command and a fetch's progress, that makes a screen of 24."""
_MOST_MINOR_NOTES = 8
_ATTENTION, _STEPS, _NOTES = "Needs your attention:", "To take effect:", "Notes:"


def add_budget_notes(plan: InternalPlan) -> None:
    if not plan.context:
        return
    for name in plan.harnesses:
        for finding in budget(plan.context, name).findings():
            plan.rendered.notes.append(
                (name, Note(f"{finding.message}. {finding.remedy}", needs_action=True))
            )


def show(
    plan: InternalPlan, verb: str, *, dry_run: bool, verbose: bool, warnings: Sequence[str] = ()
) -> None:
    if plan.disk.lock is None:
        say(_removal(plan, dry_run), style=None if dry_run or not plan.changes else "green")
        return
    screen = _Screen()
    if not plan.changes:
        screen.say(summary.up_to_date(plan))
    elif dry_run:
        files = summary.file_counts(plan)
        screen.say(f"Would deliver {summary.contents(plan)}. Files: {files}. {NOTHING_WRITTEN}")
    else:
        screen.say(f"{verb} {summary.contents(plan)}. Files: {summary.file_counts(plan)}.", style="green")
    for line in summary.changes(plan, in_full=verbose or dry_run):
        screen.say(f"  {line}")
    if not dry_run and (line := summary.how_to_drop(plan)):
        screen.say(f"  {line}")
    is_first = plan.disk.lock.items and not any(lock.items for lock in plan.disk.history)
    commit_advice = ""
    if (
        is_first
        and not dry_run
        and plan.context
        and plan.context.target == "project"
        and summary.top_paths(plan)
    ):
        commit_advice = f"Commit these, and teammates get the same: {' '.join(summary.top_paths(plan))}"
    if verbose:
        show_all(plan, warnings)
        if commit_advice:
            say(commit_advice)
        return

    reported = ReportedNotes(plan.disk.tree.root)
    # A run that changes nothing speaks only of what the user must act on.
    notes = [
        pair
        for pair in plan.rendered.notes
        if (plan.changes or pair[1].needs_action) and reported.is_new([pair])
    ]
    steps = [
        (harness, step)
        for harness, step in (plan.rendered.steps if plan.changes else ())
        if reported.is_new((harness, step, subject) for subject in ("", *step.about))
    ]
    urgent = [pair for pair in notes if pair[1].needs_action]
    screen.reserve(commit_advice)
    screen.section(_ATTENTION, [*warnings, *summary.note_lines(urgent)], style="yellow")
    if commit_advice:  # after the warnings, since one may be of a token in those files
        say(commit_advice)
    screen.section(_STEPS, summary.step_lines(steps))
    major = summary.note_lines(
        pair for pair in notes if not pair[1].needs_action and summary.is_major(pair[1])
    )
    minor = summary.note_lines(
        pair for pair in notes if not pair[1].needs_action and not summary.is_major(pair[1])
    )
    if len(minor) > _MOST_MINOR_NOTES:
        screen.hidden += len(minor)
        minor = []
    screen.section(_NOTES, major + minor)
    if screen.hidden:
        say(f"{plural(screen.hidden, 'more note')}; --verbose lists all, also with `skillkit status`.")
    if not dry_run:
        reported.save(keep_earlier=not plan.changes)


def show_all(plan: InternalPlan, warnings: Sequence[str] = ()) -> None:
    notes = plan.rendered.notes
    urgent = summary.note_lines((pair for pair in notes if pair[1].needs_action), verbose=True)
    show_section(_ATTENTION, [*warnings, *urgent])
    show_section(_STEPS, summary.step_lines(plan.rendered.steps))
    show_section(_NOTES, summary.note_lines((p for p in notes if not p[1].needs_action), verbose=True))


def _removal(plan: InternalPlan, dry_run: bool) -> str:
    if not plan.changes:
        return "Nothing is installed here."
    removed = "".join(f"\n  {line}" for line in summary.changes(plan, in_full=True))
    if dry_run:
        return f"Would uninstall everything. Files: {summary.file_counts(plan)}. {NOTHING_WRITTEN}{removed}"
    return f"Uninstalled everything. Files: {summary.file_counts(plan)}.{removed}"


class _Screen:
    """Counts the rows that are printed. What no longer fits is only counted, in `hidden`."""

    def __init__(self) -> None:
        self.hidden = 0
        self._rows_left = _ROWS - 1  # The last row says how many are hidden.
        self._columns = shutil.get_terminal_size().columns if sys.stdout.isatty() else None

    def say(self, line: str, style: str | None = None) -> None:
        say(line, style=style)
        self.reserve(line)

    def reserve(self, line: str) -> None:
        self._rows_left -= self._rows(line) if line else 0

    def section(self, heading: str, lines: Sequence[str], style: str | None = None) -> None:
        rows, fitting = 1, []
        for line in (f"  {line}" for line in lines):
            if rows + self._rows(line) <= self._rows_left:
                rows += self._rows(line)
                fitting.append(line)
        self.hidden += len(lines) - len(fitting)
        if fitting:
            self.say(heading, "bold")
        for line in fitting:
            self.say(line, style)

    def _rows(self, text: str) -> int:
        return sum(math.ceil(len(line) / self._columns) if self._columns else 1 for line in text.split("\n"))
