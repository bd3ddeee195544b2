"""The command `adopt`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from skillkit._base.errors import UsageError
from skillkit._cli import summary
from skillkit._cli.apply_and_report import Flags, apply_and_report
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
from skillkit._project.adoption.named import plan_adoption_of
from skillkit._project.adoption.plan import Adoption, plan_adoption
from skillkit._project.install_root import InstallRoot
from skillkit._project.overrides import NotAnEdit, name_in, plan_overrides
from skillkit._project.source_reader import LoadOptions

Probe = Annotated[
    bool, typer.Option("--probe", help="Run each harness before and after, and stop if it would differ.")
]


def adopt(
    context: typer.Context,
    paths: Annotated[list[Path] | None, typer.Argument(metavar="[PATH]...", show_default=False)] = None,
    harnesses: Harnesses = None,
    probe: Probe = False,
    dry_run: DryRun = False,
    force: Force = False,
    skip_invalid: SkipInvalid = False,
    verbose: Verbose = False,
    as_json: Json = False,
) -> None:
    """Make the repository's own harness files its corpus; or, with PATH, keep an edit as an override."""
    if paths and probe:
        raise UsageError("--probe is for adopting a repository; after an edit, run `skillkit doctor --probe`")
    call = invocation(context)
    flags = Flags(dry_run=dry_run, force=force, yes=True, verbose=verbose, as_json=as_json)
    load_options = LoadOptions(skip_invalid=skip_invalid, progress=progress)
    with call.open_project() as project:
        if paths:
            _adopt_paths(project, [call.cwd / path for path in paths], load_options, flags)
        else:
            adoption = plan_adoption(project, split_names(harnesses), load_options)
            _adopt_repository(project, adoption, flags, probe=probe)


def _adopt_paths(project: InstallRoot, paths: list[Path], load_options: LoadOptions, flags: Flags) -> None:
    try:
        plan, origins = plan_overrides(project, paths, load_options, force=flags.force)
    except NotAnEdit as refusal:
        adoption = plan_adoption_of(project, [name_in(project, p) for p in paths], refusal, load_options)
        _adopt_repository(project, adoption, flags, probe=False)
    else:
        apply_and_report(
            plan, "Installed", flags, opening=_lines(origins, flags), more_json={"adopted": origins}
        )


def _adopt_repository(project: InstallRoot, adoption: Adoption, flags: Flags, *, probe: bool) -> None:
    plan = adoption.plan
    notes = [("", note) for note in adoption.notes if ("", note) not in plan.rendered.notes]
    opening = _lines(adoption.origins, flags)
    more_json: dict[str, Any] = {"adopted": adoption.origins}
    if flags.as_json:
        plan.rendered.notes[:0] = notes
    else:  # In full, since `status --verbose` cannot say them later.
        opening += (f"  {line}" for line in summary.note_lines(notes, verbose=True))
    if probe:
        from skillkit._cli import adopt_probe  # The mock is slow to import.

        plan.check(force=flags.force, trust=flags.trust)
        comparisons = adopt_probe.require_no_difference(project, adoption)
        opening += adopt_probe.lines(comparisons)
        more_json["probed"] = adopt_probe.as_json(comparisons)
    apply_and_report(plan, "Installed", flags, opening=opening, more_json=more_json)


def _lines(origins: dict[str, list[str]], flags: Flags) -> list[str]:
    verb = "Would adopt" if flags.dry_run else "Adopted"
    return [f"{verb} {path} from {', '.join(sources)}" for path, sources in origins.items()]
