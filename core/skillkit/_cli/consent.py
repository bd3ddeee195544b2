"""Showing what a git source would run, and asking for consent."""

from collections.abc import Collection, Sequence

import typer

from skillkit._cli.output import say, warn
from skillkit._project.plan import InternalPlan
from skillkit._select.consent import Runnable

_MOST_SCRIPT_LINES = 500


def show_scripts(runnables: Sequence[Runnable], shown: Collection[str] = ()) -> None:
    """The scripts that a command names are printed first. For what does not fit, it says where to look.

    `shown` are the names of the files that a diff has already printed.
    """
    commands = " ".join(runnable.command for runnable in runnables)
    scripts = list(
        dict.fromkeys(
            script
            for runnable in runnables
            for script in runnable.scripts
            if script.data and script.path not in shown and f"{runnable.item.id}/{script.path}" not in shown
        )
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


def show_suspicious_text(plan: InternalPlan) -> None:
    """In the items that this run brings from a git source, new or changed. They may run no code at all."""
    git_sources = plan.disk.lock.sources if plan.disk.lock else {}
    if not git_sources:
        return
    from skillkit._select.suspicious import suspicious_text  # Its patterns are slow to compile.

    changes = plan.item_changes()
    ids = {*changes["added"], *changes["changed"], *(runnable.item.id for runnable in plan.untrusted)}
    for item in plan.selection.items:
        if item.id in ids and item.source in git_sources:
            for passage in suspicious_text(item):
                warn(passage)


def show_commands(runnables: Sequence[Runnable]) -> None:
    for runnable in runnables:
        say(f"{runnable.item.source} would run {runnable}", style="yellow", err=True)


def ask_for_consent(runnables: Sequence[Runnable]) -> bool:
    show_commands(runnables)
    return typer.confirm("Let these run by themselves, here and for your team?", err=True)
