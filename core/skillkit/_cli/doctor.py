"""The doctor command."""

from typing import Annotated

import typer

from skillkit._base.errors import UsageError
from skillkit._cli import doctor_checks, doctor_probe
from skillkit._cli.common import Harnesses, Json, invocation, split_names
from skillkit._cli.output import progress
from skillkit._features.doctor.probe import Options
from skillkit._features.doctor.subject import examine
from skillkit._project.source_reader import LoadOptions

Probe = Annotated[bool, typer.Option("--probe", help="Run each harness against a local mock model.")]
Show = Annotated[str | None, typer.Option(metavar="HARNESS", help="Probe one, and print what the model got.")]
Timeout = Annotated[float, typer.Option(min=1, help="Seconds for each run of a harness.")]
EveryCommand = Annotated[bool, typer.Option("--every-command", help="Probe all commands, not one.")]
RunProjectCode = Annotated[
    bool, typer.Option("--run-project-code", help="Let the probe start MCP servers, gates and foreign hooks.")
]


def doctor(
    context: typer.Context,
    probe: Probe = False,
    show: Show = None,
    harnesses: Harnesses = None,
    timeout: Timeout = Options.timeout,
    every_command: EveryCommand = False,
    run_project_code: RunProjectCode = False,
    as_json: Json = False,
) -> None:
    """Show what each harness will really tell the model. No model is called."""
    with invocation(context).open_project() as project:
        subject = examine(project, [show] if show else split_names(harnesses), LoadOptions(progress=progress))
    if not subject.plugins:
        raise UsageError("skillkit installs nothing here for that harness; add it with `install --harnesses`")
    if not (show or probe):
        raise typer.Exit(doctor_checks.report(subject, invocation(context).cwd, as_json))
    options = Options(timeout=timeout, allow_code=run_project_code, every_command=every_command)
    results = doctor_probe.probe_all(subject, options)
    print_results = doctor_probe.show if show else doctor_probe.report
    print_results(results, as_json)
    raise typer.Exit(doctor_probe.exit_code(results))
