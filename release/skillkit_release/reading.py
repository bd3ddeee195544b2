"""Reading text and JSON, with errors that name the file."""

import json
from pathlib import Path
from typing import TypeVar

from skillkit import Problem, SkillkitError, UsageError
from skillkit.formats import validate

T = TypeVar("T")


def read_text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except FileNotFoundError:
        raise UsageError(Problem("no such file", str(path))) from None
    except UnicodeDecodeError:
        raise UsageError(Problem("is not UTF-8 text; save it as UTF-8", str(path))) from None


def read_json(path: Path, shape: type[T]) -> T:
    """Read a JSON file that the user gave. A mistake in it is a `UsageError`."""
    try:
        return parse_json(read_text(path), shape, str(path))
    except SkillkitError as error:
        raise UsageError(*error.problems) from None


def parse_json(content: str | bytes, shape: type[T], origin: str) -> T:
    """Parse JSON and check it against `shape`. `origin` names the file, URL or program in an error."""
    try:
        data = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise SkillkitError(Problem(f"is not valid JSON: {error}", origin)) from None
    return validate(data, shape, origin)
