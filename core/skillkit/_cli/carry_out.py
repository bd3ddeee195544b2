"""Applying a plan and reporting on it, for the commands that change a project."""

from collections.abc import Mapping, Sequence

import typer

from skillkit._cli import summary
from skillkit._cli.output import has_terminal, print_json, say
from skillkit._model.artifacts import Note
from skillkit._project.plan import InternalPlan
from skillkit._render.budget import budget
from skillkit._select.consent import Runnable

_MOST_SCRIPT_LINES = 500


def carry_out(
    plan: InternalPlan,
    verb: str,
    *,
    as_json: bool,
    dry_run: bool = False,
    force: bool = False,
    trust: bool = False,
    adopted: Mapping[str, Sequence[str]] | None = None,
) -> None:
    """`adopted` gives each new file of the project's corpus with the files that it came from."""
    if plan.untrusted and not trust:
        _show_scripts(plan.untrusted)
        if not (dry_run or as_json) and has_terminal():
            plan.check(force=force, trust=True)
            for runnable in plan.untrusted:
                say(f"{runnable.item.source} would run {runnable}", style="yellow", err=True)
            trust = typer.confirm("Let these run by themselves, here and for your team?", err=True)
    plan.check(force=force, trust=trust)
    if plan.context and not plan.is_clean:
        for name in plan.harnesses:
            findings = budget(plan.context, name).findings()
            plan.rendered.notes += ((name, Note(f"{f.message}. {f.remedy}")) for f in findings)
    backup = None if dry_run else plan.apply(force=force, trust=trust)
    if as_json:
        report = {"ok": True, "dry_run": dry_run, **summary.as_json(plan), "backup": backup and str(backup)}
        print_json(report if adopted is None else {**report, "adopted": adopted})
        return
    for path, origins in (adopted or {}).items():
        say(f"{'Would adopt' if dry_run else 'Adopted'} {path} from {', '.join(origins)}")
    _report(plan, verb, dry_run)
    if backup:
        say(f"What was replaced is saved in {backup}")


def _show_scripts(runnables: Sequence[Runnable]) -> None:
    """The scripts that a command names are printed first. For what does not fit, it says where to look."""
    commands = " ".join(runnable.command for runnable in runnables)
    scripts = list(
        dict.fromkeys(script for runnable in runnables for script in runnable.scripts if script.data)
    )
    scripts.sort(key=lambda script: script.path.rpartition("/")[2] not in commands)
    room = _MOST_SCRIPT_LINES
    for script in scripts:
        lines = [] if b"\0" in script.data else script.data.decode(errors="replace").splitlines()
        say(f"--- {script.path}", style="bold", err=True)
        for line in lines[:room]:
            say(f"  {line}", err=True)
        if len(lines) > room or not lines:
            say(f"  (not shown in full{f'; it is at {script.origin}' if script.origin else ''})", err=True)
        room = max(0, room - len(lines))


def _report(plan: InternalPlan, verb: str, dry_run: bool) -> None:
    is_removal = plan.disk.lock is None
    if not plan.changes:
        say("Nothing is installed here." if is_removal else summary.up_to_date(plan))
        return
    if dry_run:
        result = "Would uninstall everything" if is_removal else f"Would deliver {summary.contents(plan)}"
        say(f"{result}. Files: {summary.file_counts(plan)}. Nothing was written.")
    else:
        result = "Uninstalled everything" if is_removal else f"{verb} {summary.contents(plan)}"
        say(f"{result}. Files: {summary.file_counts(plan)}.", style="green")
    if plan.disk.history and not is_removal:
        summary.show_items(plan)
    summary.show_notes(plan.rendered.notes)
    summary.show_steps(plan.rendered.steps)
