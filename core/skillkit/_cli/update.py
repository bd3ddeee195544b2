"""The command `update`."""

import typer

from skillkit._cli.carry_out import carry_out
from skillkit._cli.common import DryRun, Force, Json, SkipInvalid, Sources, Trust, User, invocation
from skillkit._cli.output import progress
from skillkit._project.install import InstallOptions, named_sources, plan_install
from skillkit._project.loading import LoadOptions


def update(
    context: typer.Context,
    sources: Sources = None,
    user: User = False,
    dry_run: DryRun = False,
    force: Force = False,
    trust: Trust = False,
    skip_invalid: SkipInvalid = False,
    as_json: Json = False,
) -> None:
    """Move git sources on to their latest commits, and deliver what changed."""
    call = invocation(context)
    with call.open_project(user=user) as project:
        project.require_set_up()
        moving = (
            [s.text for s in named_sources(project, sources, call.cwd)] if sources else project.lock.sources
        )
        options = LoadOptions(
            update=moving, update_readers=True, trust=trust, skip_invalid=skip_invalid, progress=progress
        )
        plan = plan_install(project, InstallOptions(), options)
        carry_out(plan, "Updated", dry_run=dry_run, force=force, trust=trust, as_json=as_json)
