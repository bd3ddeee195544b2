"""Reading the prompts that authors keep, each with the living rules that it must get."""

from dataclasses import dataclass
from pathlib import Path

from skillkit._base.errors import Problem, SkillkitError, Unreadable, UsageError
from skillkit._base.text import decode_text
from skillkit._formats.schema import FORMAT, Table, load_toml
from skillkit._read.evaluations import EVALUATIONS

RULE_CASES = f"{EVALUATIONS}/rules.toml"


@dataclass(frozen=True)
class RuleCase(Table):
    prompt: str
    rules: tuple[str, ...]
    """All that must come in full, each by its name or its file."""


@dataclass(frozen=True)
class _File(Table):
    cases: tuple[RuleCase, ...]
    format: int = FORMAT


def read_rule_cases(path: Path, shown: str) -> tuple[RuleCase, ...]:
    if not path.is_file():
        remedy = "Write it, with a `[[cases]]` table for each `prompt` and its `rules`."
        raise UsageError(Problem("no such file", shown), remedy=remedy)
    try:
        cases = load_toml(decode_text(path.read_bytes()), _File).cases
    except Unreadable as error:
        raise SkillkitError(error.at(shown)) from None
    if not cases or not all(case.prompt.strip() for case in cases):
        raise SkillkitError(Problem("needs at least one case, and a prompt in each", shown))
    return cases
