"""The cases of an evaluation, as they are read from an author's files and stored with a run."""

from dataclasses import dataclass, field
from typing import Literal

IF_SET = {"exclude_if": lambda value: not value}
"""Marks a stored field that is written only when it holds something. pydantic reads this metadata."""
RULE_PREFIX = "rule/"


@dataclass(frozen=True, kw_only=True)
class Query:
    """A prompt of trigger.json, which should or should not make the model load the skill."""

    type: Literal["query"] = "query"
    skill: str
    position: int
    """Its number in its file, from 1."""
    prompt: str
    should_trigger: bool
    note: str = ""


@dataclass(frozen=True, kw_only=True)
class Check:
    """An assertion that a program checks."""

    test: str
    """One of contains, matches, exists and command."""
    value: str
    file: str = ""
    """What `contains` or `matches` looks at. By default, the answer."""
    negated: bool = False

    def __str__(self) -> str:
        subject = self.file or "the answer"
        holds, does_not_hold = {
            "contains": (f"{subject} contains {self.value}", f"{subject} does not contain {self.value}"),
            "matches": (f"{subject} matches {self.value}", f"{subject} does not match {self.value}"),
            "exists": (f"{self.value} exists", f"{self.value} does not exist"),
            "command": (f"`{self.value}` succeeds", f"`{self.value}` fails"),
        }[self.test]
        return does_not_hold if self.negated else holds


@dataclass(frozen=True, kw_only=True)
class Task:
    """A prompt of evals.json, with the assertions that its answer is graded by."""

    type: Literal["task"] = "task"
    skill: str
    """What is measured: a skill's name, or a rule's id."""
    position: int
    id: str
    name: str = ""
    prompt: str
    expected_output: str
    assertions: tuple[str, ...]
    """Those that a model grades."""
    files: tuple[str, ...] = ()
    checks: tuple[Check, ...] = field(default=(), metadata=IF_SET)
    tools: tuple[str, ...] = field(default=(), metadata=IF_SET)
    """The extra tools that it cannot do without."""

    @property
    def is_about_rule(self) -> bool:
        return self.skill.startswith(RULE_PREFIX)


Case = Query | Task
