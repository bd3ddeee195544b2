"""The commands for living rules. The runtime does the work, as it does inside a harness."""

import json
import os
import sysconfig
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from skillkit._base.errors import SkillkitError, UsageError
from skillkit._base.paths import MANAGED
from skillkit._base.text import display_path
from skillkit._cli.common import Json, invocation
from skillkit._cli.output import print_json, say, warn
from skillkit._cli.saved_plan import plan_saved
from skillkit._read.rule_cases import RULE_CASES, read_rule_cases
from skillkit._render.context import PROJECT_INDEX
from skillkit._render.index import compile_index
from skillkit_runtime.index import Index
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

    def view(project: Project) -> views.Report:
        report = views.context(project, prompt, str(invocation(context).cwd))
        caveat = _staleness(context, project)
        report.data["stale"] = bool(caveat)
        if caveat:
            warn(caveat)
        return report

    _show(context, view, as_json)


@app.command("test")
def check_cases(
    context: typer.Context,
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]", help=f"By default, {RULE_CASES}.")] = None,
    as_json: Json = False,
) -> None:
    """Check that each prompt in a file gets the rules that it should; exit 1 if not. It needs no install."""
    call = invocation(context)
    path = call.cwd / file if file else call.project_folder / RULE_CASES
    name = display_path(path, call.project_folder)
    cases = [(case.prompt, case.rules) for case in read_rule_cases(path, name)]
    _show(
        context,
        lambda project: views.test(project, cases, name),
        as_json,
        open_project=_project_after_install,
    )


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


def _show(
    context: typer.Context,
    view: Callable[[Project], views.Report],
    as_json: bool,
    open_project: Callable[[typer.Context], Project] | None = None,
) -> None:
    try:
        report = view((open_project or _project)(context))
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
    return _project_after_install(context)


def _project_after_install(context: typer.Context) -> Project:
    """The project as its engine would see it after an install."""
    render_context = plan_saved(invocation(context)).context
    assert render_context
    not_installed = {"routing": render_context.living.routing(), "maintenance": None, "maintained": False}
    return Project(str(render_context.tree.root), json.loads(compile_index(render_context)) | not_installed)


def _staleness(context: typer.Context, project: Project) -> str:
    """Why the answer for `project` may not be what its rules say now, or what the model gets."""
    try:
        plan = plan_saved(invocation(context))
    except SkillkitError as error:
        return f"this answer is from the last install, which may be stale: {error.problems[0]}"
    routed_from = (PROJECT_INDEX, f"{MANAGED}/rules/")
    if not any(change.path.startswith(routed_from) for change in plan.changes):
        return ""
    if isinstance(project.index, Index):
        return "this answer is from a stale install; `skillkit install` brings in the changed rules"
    return "the install is stale: the model gets these rules only after `skillkit install`"
