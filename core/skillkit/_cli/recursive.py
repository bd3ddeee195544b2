"""`--recursive`: one command, in each project of a monorepo."""

import io
import json
from contextlib import redirect_stdout
from dataclasses import replace
from typing import Annotated, NoReturn

import typer

from skillkit._base.errors import SkillkitError, UsageError
from skillkit._base.paths import CONFIG
from skillkit._cli.common import invocation
from skillkit._cli.output import print_json, report_failure, say
from skillkit._project.monorepo import projects_in

Recursive = Annotated[
    bool, typer.Option("--recursive", "-r", help="Do it in each project in this folder too.")
]


def in_each_project(context: typer.Context, *, as_json: bool, refused: tuple[str, ...] = ()) -> NoReturn:
    """A failure in one project does not stop the others. `refused` are parameters that suit only one."""
    sources = filter(None, map(context.get_parameter_source, refused))
    if any(source.name == "COMMANDLINE" for source in sources):  # not by value, as `--listed` is False
        raise UsageError(
            "--recursive repeats what each project has saved, so it takes no sources, choices or --user"
        )
    call = invocation(context)
    folders = projects_in(call.project_folder)
    if not folders:
        raise UsageError(f"there is no {CONFIG} in {call.project_folder} or below it")
    exit_code, reports = 0, []
    for folder in folders:
        name = folder.relative_to(call.project_folder).as_posix()
        context.find_root().obj = replace(call, directory=folder, status_cache=None)
        if as_json:
            with redirect_stdout(io.StringIO()) as output:
                code = _run(context, as_json=True)
            reports.append({"path": name, **json.loads(output.getvalue())})
        else:
            say(f"{name}:", style="bold")
            code = _run(context, as_json=False)
        exit_code = max(exit_code, code)
    if as_json:
        print_json({"ok": all(report["ok"] for report in reports), "projects": reports})
    raise typer.Exit(exit_code)


def _run(context: typer.Context, *, as_json: bool) -> int:
    context.params["recursive"] = False
    try:
        context.command.invoke(context)
    except typer.Exit as ending:
        return ending.exit_code
    except SkillkitError as error:
        report_failure(error, as_json=as_json)
        return error.exit_code
    return 0
