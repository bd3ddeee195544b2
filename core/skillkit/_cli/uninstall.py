"""The command `uninstall`."""

import typer

from skillkit._cli.carry_out import carry_out
from skillkit._cli.common import DryRun, Force, Harnesses, Json, Sources, User, invocation, split_names
from skillkit._project.uninstall import plan_uninstall


def uninstall(
    context: typer.Context,
    sources: Sources = None,
    harnesses: Harnesses = None,
    user: User = False,
    dry_run: DryRun = False,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Take out some sources, some harnesses, or everything that skillkit wrote."""
    call = invocation(context)
    with call.open_project(user=user) as project:
        plan = plan_uninstall(project, sources or (), split_names(harnesses) or (), call.cwd)
        # What was said of the remaining items when they were installed is not said again.
        plan.rendered.notes, plan.rendered.steps, plan.context = [], [], None
        carry_out(plan, "Kept", dry_run=dry_run, force=force, as_json=as_json)
