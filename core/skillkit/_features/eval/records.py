"""What a run folder stores. A change that an older skillkit would misread needs a new format."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from skillkit._read.evaluation_cases import IF_SET, Case, Task

RUN_FORMAT = 2
"""It adds checks, extra tools and rules. A run with none of them is still written in format 1."""
Kind = Literal["trigger", "outputs"]
Condition = Literal["with", "without"]
CONDITIONS: tuple[Condition, ...] = ("with", "without")


@dataclass(frozen=True, kw_only=True)
class Target:
    """The harness and model that answer. Here and in `Scope`, each field is named after its option."""

    harness: str
    model: str | None = None
    thinking: str | None = None
    base_url: str | None = None
    listing_budget: int | None = None
    allow: tuple[str, ...] = field(default=(), metadata=IF_SET)

    def __str__(self) -> str:
        model = self.model or "its default model"
        return f"{self.harness} with {model}" + (f" at {self.base_url}" if self.base_url else "")


@dataclass(frozen=True, kw_only=True)
class Scope:
    """Which cases a run takes, and how often it repeats each."""

    runs: Annotated[int, Field(ge=1)]
    skill: tuple[str, ...] = ()
    rule: tuple[str, ...] = field(default=(), metadata=IF_SET)
    split: str | None = None
    limit: int | None = None
    shard: Annotated[str, Field(pattern=r"^[1-9]\d*/[1-9]\d*$")] = "1/1"

    @property
    def shard_numbers(self) -> tuple[int, int]:
        index, total = self.shard.split("/")
        return int(index), int(total)


class Call(NamedTuple):
    """One session of the harness."""

    case: Case
    condition: Condition
    repeat: int

    @property
    def key(self) -> str:
        return f"{self.case.skill}.{self.case.position}.{self.condition}.{self.repeat}"


@dataclass(frozen=True, kw_only=True)
class Manifest:
    format: int
    kind: Kind
    target: Target
    scope: Scope
    harness_version: str | None
    corpus: str
    corpus_digest: str
    inputs_digest: str
    descriptions: dict[str, str]
    """The description of each skill that is measured."""
    cases: tuple[Annotated[Case, Field(discriminator="type")], ...]
    """The cases of all shards together."""

    @property
    def own_cases(self) -> tuple[Case, ...]:
        index, total = self.scope.shard_numbers
        return self.cases[index - 1 :: total]

    def calls_of(self, case: Case) -> Iterator[Call]:
        """A case's calls. The conditions alternate, so that a slow period affects both alike."""
        for repeat in range(1, self.scope.runs + 1):
            for condition in CONDITIONS if isinstance(case, Task) else CONDITIONS[:1]:
                yield Call(case, condition, repeat)

    @property
    def calls(self) -> list[Call]:
        return [call for case in self.own_cases for call in self.calls_of(case)]

    @property
    def keys_to_grade(self) -> set[str]:
        """The calls, in all shards, whose task has an assertion for a model."""
        tasks = (case for case in self.cases if isinstance(case, Task) and case.assertions)
        return {call.key for task in tasks for call in self.calls_of(task)}


@dataclass(frozen=True, kw_only=True)
class Record:
    key: str


@dataclass(frozen=True, kw_only=True)
class Verdict:
    passed: bool
    quote: str
    reason: str
    unsupported: bool
    """The grader passed it, but without a quote that occurs in the answer."""


@dataclass(frozen=True, kw_only=True)
class Result(Record):
    loaded: tuple[str, ...]
    """The corpus's skills, in the order of their loading."""
    tool_calls: int
    answer: str
    input_tokens: int | None
    output_tokens: int | None
    seconds: float
    files: dict[str, str] = field(default_factory=dict, metadata=IF_SET)
    """The text of each file that the session wrote, changed or deleted."""
    checks: tuple[Verdict, ...] = field(default=(), metadata=IF_SET)
    """One for each check of the task, in order."""

    @property
    def work(self) -> str:
        """All that a grader may quote."""
        return "\n".join([self.answer, *(f"{path}\n{text}" for path, text in self.files.items())])

    @property
    def answer_digest(self) -> str:
        return hashlib.sha256(self.work.encode()).hexdigest()[:16]

    @property
    def tokens(self) -> int | None:
        return None if self.input_tokens is None else self.input_tokens + (self.output_tokens or 0)


@dataclass(frozen=True, kw_only=True)
class Grade(Record):
    answer_digest: str
    grader: Target
    verdicts: tuple[Verdict, ...]
    """One for each assertion, in order."""


@dataclass(frozen=True, kw_only=True)
class Failure(Record):
    cause: str
