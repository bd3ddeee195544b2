"""`skillkit scenario`. Each command imports what it needs, since `skillkit --help` loads this module."""

import json
import os
import signal
import sys
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from skillkit import Problem, SkillkitError, UsageError
from skillkit.cli import Json, print_json, progress, project_folder, say, warn, working_folder
from skillkit_pi.scenario._client import PiClient
from skillkit_pi.scenario._deployed import isolated_client, read_settings
from skillkit_pi.scenario._profile import Scenario

if TYPE_CHECKING:
    from skillkit_pi.scenario._check import Report

app = typer.Typer(help="Define, check, deploy and run a locked-down Pi agent.", no_args_is_help=True)
Name = Annotated[str, typer.Argument(metavar="NAME", help="Its folder in scenarios/.", show_default=False)]


@app.command()
def new(context: typer.Context, name: Name, as_json: Json = False) -> None:
    """Write scenarios/NAME/, with placeholders to fill in."""
    from skillkit_pi.scenario._template import create

    paths = create(Scenario(project_folder(context), name))
    if as_json:
        print_json({"ok": True, "files": paths})
        return
    say("Created:", style="bold")
    say("\n".join(f"  {path}" for path in paths))
    say(f"Fill in the placeholders, then: skillkit scenario check {name}")


@app.command()
def check(context: typer.Context, name: Name, as_json: Json = False) -> None:
    """Try the scenario in the real Pi, against a mock. It costs no tokens."""
    from skillkit_pi.scenario import _check
    from skillkit_pi.scenario._definition import define

    report = _check.check(define(Scenario(project_folder(context), name)))
    if as_json:
        print_json(_report_as_json(report))
        raise typer.Exit(1 if report.problems else 0)
    _show_report(name, report)
    if report.problems:
        raise SkillkitError(*report.problems)


@app.command()
def deploy(
    context: typer.Context,
    name: Name,
    apply: Annotated[bool, typer.Option("--apply", help="Check, and then write.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Replace edits, and save them.")] = False,
    as_json: Json = False,
) -> None:
    """Show what would change in the workspace and the systemd unit. It never restarts the service."""
    from skillkit_pi.scenario import _check
    from skillkit_pi.scenario._definition import define
    from skillkit_pi.scenario._deploy import Deployment

    definition = define(Scenario(project_folder(context), name))
    deployment = Deployment(definition)
    if not (apply or as_json):
        say(deployment.diff() or "Nothing would change.")
        _show_notes(definition.notes)
    if not force:
        deployment.refuse_conflicts()
    summary = {"ok": True, "applied": apply, "changes": deployment.changes, "notes": definition.notes}
    if not apply:
        if as_json:
            print_json(summary | {"diff": deployment.diff()})
        elif deployment.changes:
            say("Nothing was written. To check and then write, add --apply.")
        return

    report = _check.check(definition)
    if not as_json:
        _show_report(name, report)
    if report.problems:
        raise SkillkitError(*report.problems, remedy="The check failed, so nothing was deployed.")
    backups = [str(backup) for backup in deployment.apply(force=force)]
    if as_json:
        print_json(
            summary | _report_as_json(report) | {"backups": backups, "restart": deployment.restart_command}
        )
        return
    say(f"Deployed to {definition.workspace}." if deployment.changes else "It was deployed already.")
    for backup in backups:
        say(f"What was replaced is in {backup}")
    _show_next_steps(name, definition.settings.env, deployment.restart_command)


@app.command()
def run(
    context: typer.Context,
    name: Name,
    socket: Annotated[Path | None, typer.Option(metavar="PATH", help="Serve on this Unix socket.")] = None,
    workspace: Annotated[Path | None, typer.Option(metavar="DIR", help="Where it is deployed.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Read and print JSON lines.")] = False,
) -> None:
    """Answer prompts, one on each line of standard input, with the deployed scenario."""
    from skillkit_pi.scenario._serve import listening
    from skillkit_pi.scenario._unchanged import require_unchanged

    scenario = Scenario(project_folder(context), name)
    here = working_folder(context)
    folder = here / workspace if workspace else scenario.workspace(scenario.read_profile())
    settings = read_settings(folder)
    if settings.name != name:
        raise UsageError(Problem(f"holds the scenario '{settings.name}'", str(folder)))
    require_unchanged(folder, name)
    for variable in settings.env:
        if variable not in os.environ:
            warn(f"{variable} is not set")
    pi = isolated_client(folder, settings, os.environ)
    earlier = signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # so that Pi and the socket go too
    try:
        if socket:
            with listening(pi, here / socket) as server, pi, suppress(KeyboardInterrupt):
                progress(f"Listening on {here / socket}")
                server.serve_forever()
        else:
            with pi:
                _serve_standard_input(pi, as_json=as_json)
    finally:
        signal.signal(signal.SIGTERM, earlier)


def _serve_standard_input(pi: PiClient, *, as_json: bool) -> None:
    from skillkit_pi.scenario._serve import answers

    exit_code = 0
    for answer in answers(pi, sys.stdin.buffer, as_json=as_json):
        if not answer["ok"]:
            exit_code = 1
        if as_json:
            print(json.dumps(answer), flush=True)
        elif answer["ok"]:
            say(answer["text"])
        else:
            say(f"error: {answer['error']}", style="red", err=True)
    raise typer.Exit(exit_code)


def _report_as_json(report: "Report") -> dict[str, Any]:
    return {
        "ok": not report.problems,
        "pi": report.pi_version,
        "checks": report.results,
        "problems": [asdict(problem) for problem in report.problems],
        "notes": report.notes,
    }


def _show_report(name: str, report: "Report") -> None:
    from skillkit_pi.scenario._baseline import BASELINE
    from skillkit_pi.scenario._verdicts import CHECKS

    say(f"{name}, in Pi {report.pi_version}:", style="bold")
    for key, result in report.results.items():
        say(f"  {result:8}{key}: {CHECKS[key][0]}", style="red" if result == "fail" else None)
    _show_notes(report.notes)
    say(f"Recorded in {BASELINE}.")


def _show_notes(notes: list[str]) -> None:
    for note in notes:
        say(f"Note: {note}.")


def _show_next_steps(name: str, variables: tuple[str, ...], restart_command: str) -> None:
    from skillkit_pi.scenario._unit import env_file, unit_name

    say(f"To try it: skillkit scenario run {name}")
    if not restart_command:
        say("This system has no systemd, so no unit was written.")
        return
    if variables and not env_file(name).exists():
        say(f"The service reads {', '.join(variables)} from {env_file(name)}; write that with mode 600.")
    say(f"To start it at login: systemctl --user enable {unit_name(name)}")
    say(f"Nothing was restarted. To start or restart it:\n  {restart_command}")
