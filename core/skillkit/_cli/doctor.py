"""The doctor command."""

from pathlib import Path
from typing import Annotated

import typer

from skillkit._base.errors import UsageError
from skillkit._cli import doctor_checks, doctor_probe
from skillkit._cli.common import Harnesses, Json, invocation, split_names
from skillkit._cli.output import progress
from skillkit._features.doctor import saved
from skillkit._features.doctor.probe import Options
from skillkit._features.doctor.subject import examine
from skillkit._project.source_reader import LoadOptions

Probe = Annotated[bool, typer.Option("--probe", help="Run each harness against a local mock model.")]
Show = Annotated[str | None, typer.Option(metavar="HARNESS", help="Probe one, and print what the model got.")]
Timeout = Annotated[float, typer.Option(min=1, help="Seconds for each run of a harness.")]
EveryCommand = Annotated[bool, typer.Option("--every-command", help="Probe all commands, not one.")]
RunProjectCode = Annotated[
    bool, typer.Option("--run-project-code", help="Let the probe start MCP servers, gates and hooks.")
]
Save = Annotated[Path | None, typer.Option(metavar="FILE", help="Probe, and keep the verdicts in a file.")]
Against = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Probe, and show what changed since --save.")
]


def doctor(
    context: typer.Context,
    probe: Probe = False,
    show: Show = None,
    harnesses: Harnesses = None,
    timeout: Timeout = Options.timeout,
    every_command: EveryCommand = False,
    run_project_code: RunProjectCode = False,
    save: Save = None,
    against: Against = None,
    as_json: Json = False,
) -> None:
    """Show what each harness will really tell the model. No model is called."""
    if show and (save or against):
        raise UsageError("--save and --against go with --probe, and not with --show")
    cwd = invocation(context).cwd
    earlier = saved.load(cwd / against) if against else None
    target = cwd / save if save else None
    if target:
        saved.check_target(target)
    with invocation(context).open_project() as project:
        subject = examine(project, [show] if show else split_names(harnesses), LoadOptions(progress=progress))
    if not subject.plugins:
        raise UsageError("skillkit installs nothing here for that harness; add it with `install --harnesses`")
    if not (show or probe or save or against):
        raise typer.Exit(doctor_checks.report(subject, cwd, as_json))
    options = Options(timeout=timeout, allow_code=run_project_code, every_command=every_command)
    results = doctor_probe.probe_all(subject, options)
    changes = doctor_probe.compare_and_save(subject, results, earlier, target)
    if show:
        doctor_probe.show(results, as_json)
    else:
        doctor_probe.report(results, changes, as_json)
    raise typer.Exit(doctor_probe.exit_code(results, changes))
