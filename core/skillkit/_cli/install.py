"""The command `install`."""

from typing import Annotated

import typer

from skillkit._cli.carry_out import carry_out
from skillkit._cli.common import (
    DryRun,
    Force,
    Harnesses,
    Json,
    Languages,
    Profiles,
    SkipInvalid,
    Sources,
    Trust,
    User,
    invocation,
    split_names,
)
from skillkit._cli.output import progress
from skillkit._project.install import InstallOptions, plan_install, with_sources
from skillkit._project.loading import LoadOptions
from skillkit._project.plan import InternalPlan

Watch = Annotated[bool, typer.Option("--watch", help="Go on, and install again when a local corpus changes.")]


def install(
    context: typer.Context,
    sources: Sources = None,
    harnesses: Harnesses = None,
    profiles: Profiles = None,
    languages: Languages = None,
    user: User = False,
    dry_run: DryRun = False,
    force: Force = False,
    trust: Trust = False,
    skip_invalid: SkipInvalid = False,
    watch: Watch = False,
    as_json: Json = False,
) -> None:
    """Add folders or git repositories, and deliver the selection. Alone, it repeats the saved one."""
    call = invocation(context)
    if watch:
        from skillkit._cli import install_watch

        install_watch.require(dry_run=dry_run)
    with call.open_project(user=user) as project:
        options = InstallOptions(
            sources=with_sources(project, sources or (), call.cwd),
            harnesses=split_names(harnesses),
            profiles=split_names(profiles),
            languages=split_names(languages),
            finds_packages=True,
        )
        plan = plan_install(
            project, options, LoadOptions(trust=trust, skip_invalid=skip_invalid, progress=progress)
        )
        carry_out(plan, "Installed", dry_run=dry_run, force=force, trust=trust, as_json=as_json)
    call.cache_status(plan)
    if watch:

        def deliver(plan: InternalPlan) -> None:
            carry_out(plan, "Installed", as_json=as_json)

        install_watch.keep_installed(call, project, deliver, skip_invalid=skip_invalid, as_json=as_json)
