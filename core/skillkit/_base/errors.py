"""What can go wrong, and the exit code that goes with it."""

from collections.abc import Iterable
from dataclasses import dataclass, field

NOTHING_WRITTEN = "Nothing was written."
NO_ITEMS = "holds no skills, rules, agents or commands"


@dataclass(frozen=True)
class Problem:
    """One thing that is wrong, and the file and line where it shows."""

    message: str
    path: str = ""
    line: int = 0
    code: str = field(default="", kw_only=True, compare=False)
    """The lint code for this mistake, if it has one of its own."""

    def __str__(self) -> str:
        place = f"{self.path}:{self.line}" if self.line else self.path
        return f"{place}: {self.message}" if place else self.message


class SkillkitError(Exception):
    """A check failed or a change was refused."""

    exit_code = 1

    def __init__(self, *problems: Problem | str, remedy: str = "") -> None:
        self.problems = tuple(dict.fromkeys(Problem(p) if isinstance(p, str) else p for p in problems))
        self.remedy = remedy
        super().__init__("\n".join(filter(None, (*map(str, self.problems), remedy))))


class UsageError(SkillkitError):
    """The request is wrong, or something that it needs is missing."""

    exit_code = 2


class Unreadable(Exception):
    """Raised by a parser, which knows the line but not the file. Its caller adds the file with `at`."""

    def __init__(self, message: str, line: int = 0, *, code: str = "") -> None:
        super().__init__(message)
        self.line = line
        self.code = code

    def at(self, path: object) -> Problem:
        return Problem(str(self), str(path), self.line, code=self.code)


def suggestion(name: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name: the nearest known name, or a short list of them."""
    from difflib import get_close_matches

    names = sorted(known)
    if close := get_close_matches(name, names, n=1):
        return f"; did you mean '{close[0]}'?"
    return f"; known: {', '.join(names)}" if 0 < len(names) <= 15 else ""
