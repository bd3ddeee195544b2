"""The global options, and reporting whatever a command raises."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from skillkit._base.errors import Problem, SkillkitError
from skillkit._cli.commands import Commands
from skillkit._cli.common import Invocation
from skillkit._cli.output import report_failure
from skillkit._cli.status_cache import StatusCache
from skillkit._plugins.registry import skillkit_distribution

app = typer.Typer(
    cls=Commands,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _show_version(is_asked: bool) -> None:
    if is_asked:
        print(f"skillkit {skillkit_distribution().version}")
        raise typer.Exit


@app.callback()
def _options(
    context: typer.Context,
    directory: Annotated[Path | None, typer.Option("-C", metavar="DIR", help="Work in this project.")] = None,
    debug: Annotated[bool, typer.Option("--debug", help="Show a traceback on failure.")] = False,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Keep one corpus of skills, rules, agents and commands, and deliver it to every coding agent."""
    context.obj = Invocation(directory, status_cache=context.obj)


def run(status_cache: StatusCache | None) -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
        if sys.platform == "win32":  # where a pipe would get the ANSI code page, and CRLF in a diff
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")  # type: ignore[union-attr]
    arguments = [argument for argument in sys.argv[1:] if argument != "--debug"]  # allowed anywhere
    try:
        app(arguments, prog_name="skillkit", obj=status_cache)
    except Exception as error:
        if "--debug" in sys.argv:
            raise
        failure = _explain(error)
        report_failure(failure, as_json="--json" in arguments)
        sys.exit(failure.exit_code)


def _explain(error: Exception) -> SkillkitError:
    if isinstance(error, SkillkitError):
        return error
    if isinstance(error, OSError):
        path = error.filename2 or error.filename
        problem = Problem(
            error.strerror or str(error), os.fsdecode(path) if isinstance(path, str | bytes) else ""
        )
        return SkillkitError(
            problem, remedy="Mend that and repeat the command; it goes on from where it stopped."
        )
    return SkillkitError(f"unexpected {error!r}", remedy="Please report this, with what --debug prints.")
