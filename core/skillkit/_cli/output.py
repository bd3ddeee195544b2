"""Printing. A source's text is shown, never obeyed: control characters are escaped."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from typing import Any

import typer

from skillkit._base.errors import Problem, SkillkitError

_CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def escaped(text: str) -> str:
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def say(text: str = "", *, style: str | None = None, err: bool = False) -> None:
    typer.secho(escaped(text), fg=None if style == "bold" else style, bold=style == "bold" or None, err=err)


def warn(text: str) -> None:
    say(f"warning: {text}", style="yellow", err=True)


def progress(text: str) -> None:
    say(f"{text} ...", err=True)


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2))


def print_diff(lines: Iterable[str]) -> None:
    for line in lines:
        say(line, style={"+": "green", "-": "red", "@": "cyan"}.get(line[:1]))


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    for number, row in enumerate((header, *rows)):
        line = "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True))
        say(line.rstrip(), style=None if number else "bold")


def show_section(heading: str, lines: Sequence[str]) -> None:
    if lines:
        say(heading, style="bold")
    for line in lines:
        say(f"  {line}")


def truncated(text: str, width: int) -> str:
    """On one line of at most `width` characters."""
    line = " ".join(text.split())
    return line if len(line) <= width else f"{line[: width - 3]}..."


def problem_as_json(problem: Problem) -> dict[str, object]:
    return {"message": problem.message, "path": problem.path, "line": problem.line}


def report_failure(error: SkillkitError, *, as_json: bool) -> None:
    if as_json:
        print_json(
            {"ok": False, "problems": [problem_as_json(p) for p in error.problems], "remedy": error.remedy}
        )
    for problem in error.problems:
        say(f"error: {problem}", style="red", err=True)
    if error.remedy:
        say(error.remedy, err=True)


def has_terminal() -> bool:
    return bool(sys.stdin and sys.stdin.isatty() and sys.stderr.isatty())
