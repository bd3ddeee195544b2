"""The command `uninstall`."""

from typing import Annotated

import typer

from skillkit._cli import summary
from skillkit._cli.apply_and_report import Flags, apply_and_report
from skillkit._cli.common import DryRun, Force, Harnesses, Json, User, Yes, invocation, split_names
from skillkit._cli.output import show_section
from skillkit._project.uninstall import plan_uninstall


def uninstall(
    context: typer.Context,
    sources: Annotated[
        list[str] | None, typer.Argument(metavar="[SOURCE|ITEM]...", show_default=False)
    ] = None,
    harnesses: Harnesses = None,
    user: User = False,
    dry_run: DryRun = False,
    force: Force = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Take out some items such as skill/pdf, some sources, some harnesses, or all that skillkit wrote."""
    call = invocation(context)
    with call.open_project(user=user) as project:
        plan = plan_uninstall(project, sources or (), split_names(harnesses) or (), call.cwd)
        apply_and_report(plan, "Kept", Flags(dry_run=dry_run, force=force, yes=yes, as_json=as_json))
    if plan.disk.lock is None and not as_json:
        show_section("Notes:", summary.note_lines(plan.rendered.notes))
