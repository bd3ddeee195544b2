"""The command `adopt`."""

from pathlib import Path
from typing import Annotated

import typer

from skillkit._cli.carry_out import Flags, carry_out
from skillkit._cli.common import (
    DryRun,
    Force,
    Harnesses,
    Json,
    SkipInvalid,
    Verbose,
    invocation,
    split_names,
)
from skillkit._cli.output import progress
from skillkit._project.adopt import plan_adoption
from skillkit._project.overrides import plan_overrides
from skillkit._project.source_reader import LoadOptions


def adopt(
    context: typer.Context,
    paths: Annotated[list[Path] | None, typer.Argument(metavar="[PATH]...", show_default=False)] = None,
    harnesses: Harnesses = None,
    dry_run: DryRun = False,
    force: Force = False,
    skip_invalid: SkipInvalid = False,
    verbose: Verbose = False,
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
        verb = "Would adopt" if dry_run else "Adopted"
        opening = [f"{verb} {path} from {', '.join(origins)}" for path, origins in adopted.items()]
        flags = Flags(dry_run=dry_run, force=force, yes=True, verbose=verbose, as_json=as_json)
        carry_out(plan, "Installed", flags, opening=opening, more_json={"adopted": adopted})
