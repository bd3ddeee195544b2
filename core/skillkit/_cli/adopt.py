"""The command `adopt`."""

from pathlib import Path
from typing import Annotated

import typer

from skillkit._cli.carry_out import carry_out
from skillkit._cli.common import (
    DryRun,
    Force,
    Harnesses,
    Json,
    SkipInvalid,
    invocation,
    split_names,
)
from skillkit._cli.output import progress
from skillkit._project.adopt import plan_adoption
from skillkit._project.loading import LoadOptions
from skillkit._project.overrides import plan_overrides


def adopt(
    context: typer.Context,
    paths: Annotated[list[Path] | None, typer.Argument(metavar="[PATH]...", show_default=False)] = None,
    harnesses: Harnesses = None,
    dry_run: DryRun = False,
    force: Force = False,
    skip_invalid: SkipInvalid = False,
    as_json: Json = False,
) -> None:
    """Make the repository's own harness files its corpus; or, with PATH, keep an edit as an override."""
    call = invocation(context)
    with call.open_project() as project:
        load_options = LoadOptions(skip_invalid=skip_invalid, progress=progress)
        if paths:
            plan, adopted = plan_overrides(project, [call.cwd / path for path in paths], load_options)
        else:
            plan, adopted = plan_adoption(project, split_names(harnesses), load_options)
        carry_out(plan, "Installed", dry_run=dry_run, force=force, as_json=as_json, adopted=adopted)
