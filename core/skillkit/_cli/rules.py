"""The commands for living rules. The runtime does the work, as it does inside a harness."""

import json
import os
import sysconfig
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated

import typer

from skillkit._base.errors import UsageError
from skillkit._cli.common import Json, invocation
from skillkit._cli.output import print_json, say
from skillkit._cli.status import plan_saved
from skillkit._render.index import compile_index
from skillkit_runtime.living import Refusal, views
from skillkit_runtime.living.project import Project

app = typer.Typer(no_args_is_help=True, help="See how living rules are routed, and keep them current.")


@app.command("context")
def explain(
    context: typer.Context,
    prompt: Annotated[str | None, typer.Argument(metavar="[PROMPT]", show_default=False)] = None,
    as_json: Json = False,
) -> None:
    """Explain which rules a prompt gets. Without one, show the last turn's."""
    _show(context, lambda project: views.context(project, prompt, str(invocation(context).cwd)), as_json)


@app.command()
def status(context: typer.Context, as_json: Json = False) -> None:
    """List the AGENTS.md files, the rules, those that match no file, the runs and the queue."""
    _show(context, views.status, as_json)


@app.command()
def maintain(
    context: typer.Context,
    files: Annotated[list[str] | None, typer.Argument(metavar="[FILE]...", show_default=False)] = None,
    wait: Annotated[bool, typer.Option("--wait", help="Stay until it is done; exit 1 if it fails.")] = False,
    as_json: Json = False,
) -> None:
    """Have the rules for these files brought up to date. Without any, retry all that is unfinished."""

    def view(project: Project) -> views.Report:
        report = views.maintain(project, files or [], str(invocation(context).cwd))
        return views.wait(project, report.data["batches"]) if wait else report

    _show(context, view, as_json)


@app.command()
def log(
    context: typer.Context,
    lines: Annotated[int, typer.Option("--lines", min=1, help="How many.")] = views.LOG_LINES,
    as_json: Json = False,
) -> None:
    """Show the end of the maintainers' log."""
    _show(context, lambda project: views.log(project, lines), as_json)


@app.command()
def kill(
    context: typer.Context,
    batch: Annotated[int | None, typer.Argument(metavar="[BATCH]", show_default=False)] = None,
    drop: Annotated[bool, typer.Option("--drop", help="Discard the batch, and do not try it again.")] = False,
    as_json: Json = False,
) -> None:
    """End a batch's run, or the oldest run; clear its lock; and start the next."""
    _show(context, lambda project: views.kill(project, batch, drop=drop), as_json)


def _show(context: typer.Context, view: Callable[[Project], views.Report], as_json: bool) -> None:
    try:
        report = view(_project(context))
    except Refusal as refusal:
        raise UsageError(str(refusal)) from None
    if as_json:
        print_json(report.data)
    else:
        say("\n".join(report.lines))
    raise typer.Exit(not report.ok)


def _project(context: typer.Context) -> Project:
    """The project as its installed engine sees it. If that routes no rules, as an engine would."""
    root = str(invocation(context).project_folder)
    with suppress(FileNotFoundError, ValueError):  # an older index lacks the sections
        project = Project(root)
        if project.rules or project.index["maintenance"]:
            project.search_path += os.pathsep + sysconfig.get_path("scripts")  # so a run finds this skillkit
            return project
    rendering = plan_saved(invocation(context)).context
    assert rendering
    not_installed = {"routing": rendering.living.routing(), "maintenance": None, "maintained": False}
    return Project(root, json.loads(compile_index(rendering)) | not_installed)
