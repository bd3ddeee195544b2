"""What the release commands print."""

from collections.abc import Sequence
from typing import Any

from skillkit.cli import print_json, say, table
from skillkit_release import actions
from skillkit_release.decision import Decision
from skillkit_release.publishing import Step
from skillkit_release.settings import Labels

_FIELDS = ("action", "name", "place", "state")


def plan(decision: Decision, labels: Labels, *, as_json: bool) -> None:
    """Print the decision. In GitHub Actions, also set the step's outputs and the job's summary."""
    rows = []
    for pull in decision.pulls:
        intent = "dependabot" if pull.is_dependabots else pull.intent(labels)
        rows.append((f"#{pull.number}", intent or "no label", pull.title))
    actions.set_outputs(_outputs(decision))
    summary = [f"- {number}: {intent}" for number, intent, _ in rows]
    actions.add_summary("\n".join([_sentence(decision), "", *summary]))
    if as_json:
        pulls = [{"number": p.number, "title": p.title, "intent": p.intent(labels)} for p in decision.pulls]
        result(decision, pull_requests=pulls)
        return
    say(_sentence(decision), style="bold")
    if rows:
        table(("PULL", "ASKS FOR", "TITLE"), rows)


def result(decision: Decision, **more: Any) -> None:
    print_json({"ok": True, **_outputs(decision), "explanation": decision.explanation, **more})


def nothing(decision: Decision, *, as_json: bool) -> None:
    if as_json:
        result(decision)
    else:
        say(_sentence(decision), err=True)


def publication(
    decision: Decision,
    finished: Sequence[Step],
    steps: Sequence[Step],
    notes: str,
    *,
    dry_run: bool,
    as_json: bool,
) -> None:
    """`finished` are the steps of the earlier release that was unfinished, and `steps` those of this one."""
    if not (finished or steps):
        return nothing(decision, as_json=as_json)
    if as_json:
        earlier, own = (
            [dict(zip(_FIELDS, row, strict=True)) for row in _rows(each, dry_run)]
            for each in (finished, steps)
        )
        return result(decision, dry_run=dry_run, finished_steps=earlier, steps=own, notes=notes)
    if dry_run and notes:
        say(notes)
    table(("STEP", "WHAT", "WHERE", "STATE"), _rows([*finished, *steps], dry_run))
    if dry_run:
        return say("This was a dry run; nothing was published.")
    for tag in filter(None, (decision.unfinished, decision.tag)):
        say(f"{tag.version} is published.", style="green")
    return None


def _rows(steps: Sequence[Step], dry_run: bool) -> list[tuple[str, str, str, str]]:
    new = "missing" if dry_run else "published"
    return [
        (step.action, name, step.place, new if name in step.missing else "present")
        for step in steps
        for name in step.found
    ]


def _outputs(decision: Decision) -> dict[str, str | bool | None]:
    tag, previous = decision.tag, decision.previous
    return {
        "version": str(tag.version) if tag else None,
        "previous": str(previous.version) if previous else None,
        "reason": decision.reason,
        "python_version": tag.version.python if tag else None,
        "tag": tag.name if tag else None,
        "prerelease": bool(tag and tag.version.stage),
        "unfinished": str(decision.unfinished.version) if decision.unfinished else None,
    }


def _sentence(decision: Decision) -> str:
    first = ""
    if decision.unfinished:
        first = f"{decision.unfinished.name} is half published; `publish` finishes it first. "
    if not decision.tag:
        last = f" The last release is {decision.previous.version}." if decision.previous else ""
        return f"{first}Nothing to release ({decision.reason}): {decision.explanation}.{last}"
    after = f"after {decision.previous.version}" if decision.previous else "as the first"
    return f"{first}Release {decision.tag.version}, {after}: {decision.explanation}."
