"""The command `eject`."""

import typer

from skillkit._base.errors import NOTHING_WRITTEN
from skillkit._base.text import plural
from skillkit._cli import summary
from skillkit._cli.common import DryRun, Force, Json, User, Yes, can_ask, confirm_or_stop, invocation
from skillkit._cli.output import print_json, say, show_section
from skillkit._project.eject import plan_eject


def eject(
    context: typer.Context,
    user: User = False,
    dry_run: DryRun = False,
    force: Force = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Keep the delivered files as your own, and remove skillkit's settings, lock and markers."""
    with invocation(context).open_project(user=user) as project:
        plan = plan_eject(project)
        plan.check(force=force, trust=False)
        if not (dry_run or yes) and can_ask(as_json=as_json):
            confirm_or_stop("skillkit will no longer update or remove its files. Go on?")
        backup = None if dry_run else plan.apply(force=force)
    kept = sorted(
        {*project.lock.files, *project.lock.documents} - {c.path for c in plan.changes if not c.after}
    )
    if as_json:
        result = {"ok": True, "dry_run": dry_run, **summary.as_json(plan), "kept": kept}
        print_json({**result, "backup": backup and str(backup)})
        return
    files = plural(len(kept), "file")
    if dry_run:
        say(f"Would leave {files} to you, and remove the lock and the settings. {NOTHING_WRITTEN}")
    else:
        say(f"Ejected: {files} now yours, and skillkit manages nothing here.", style="green")
    show_section("Notes:", summary.note_lines(plan.rendered.notes))
    if backup:
        say(f"The settings are saved in {backup}")
