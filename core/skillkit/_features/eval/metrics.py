"""The metrics of a run. The fields of these classes are the keys of the JSON report."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Annotated, Protocol

from pydantic import Field

from skillkit._features.eval.records import CONDITIONS, Condition, Verdict
from skillkit._features.eval.shards import MergedRun
from skillkit._features.eval.statistics import Estimate, mean, proportion
from skillkit._read.evaluation_cases import IF_SET, RULE_PREFIX, Query, Task

THRESHOLD = 0.5
"""A query has triggered if at least this share of its runs loaded the skill."""


@dataclass(frozen=True, kw_only=True)
class QueryMetrics:
    skill: str
    query: str
    note: str
    should_trigger: bool
    runs: int
    loads: int
    rate: float
    triggered: bool
    correct: bool
    taken_by: dict[str, int]
    """The other skills that were loaded in the runs without this one, and how often."""
    runs_without_a_load: Annotated[int, Field(exclude=True)]


class TriggerOutcome(Protocol):
    """How a query went, with a model or with the ranking of `--offline`."""

    @property
    def should_trigger(self) -> bool: ...

    @property
    def triggered(self) -> bool: ...


@dataclass(frozen=True, kw_only=True)
class TriggerMetrics:
    queries: int
    correct: int
    precision: Estimate | None
    recall: Estimate | None


@dataclass(frozen=True, kw_only=True)
class Answer:
    condition: Condition
    repeat: int
    text: str
    loaded: tuple[str, ...]
    tokens: int | None
    seconds: float
    verdicts: tuple[Verdict, ...] | None
    """Those of the checks, and then the grader's."""
    files: dict[str, str] = field(metadata=IF_SET)


Measure = Callable[[Answer], float | None]


@dataclass(frozen=True, kw_only=True)
class AssertionMetrics:
    text: str
    with_skills: float
    """The share of the answers that passed."""
    without_skills: float
    tells_apart: bool


@dataclass(frozen=True, kw_only=True)
class TaskMetrics:
    skill: str
    id: str
    name: str
    prompt: str
    expected_output: str
    assertions: list[AssertionMetrics]
    """Its checks and, once all its answers are graded, the assertions that a model judges."""
    answers: list[Answer]

    @property
    def is_about_rule(self) -> bool:
        return self.skill.startswith(RULE_PREFIX)

    def under(self, condition: Condition) -> list[Answer]:
        return [answer for answer in self.answers if answer.condition == condition]

    def has(self, measure: Measure) -> bool:
        return all(measure(answer) is not None for answer in self.answers)

    def average(self, measure: Measure, condition: Condition) -> float:
        return fmean(measure(answer) or 0 for answer in self.under(condition))


@dataclass(frozen=True, kw_only=True)
class Paired:
    """The means over tasks, with skills and without. Each task is one pair, however often it ran."""

    with_skills: float
    without_skills: float
    difference: Estimate


@dataclass(frozen=True, kw_only=True)
class OutputMetrics:
    tasks: int
    loaded: Estimate | None
    """The share of the answers with skills for which the task's own skill was loaded."""
    pass_rate: Paired | None
    tokens: Paired | None
    seconds: Paired | None


def query_metrics(run: MergedRun, query: Query) -> QueryMetrics:
    results = [run.results[call.key] for call in run.manifest.calls_of(query)]
    misses = [result for result in results if query.skill not in result.loaded]
    loads = len(results) - len(misses)
    triggered = loads / len(results) >= THRESHOLD
    return QueryMetrics(
        skill=query.skill,
        query=query.prompt,
        note=query.note,
        should_trigger=query.should_trigger,
        runs=len(results),
        loads=loads,
        rate=loads / len(results),
        triggered=triggered,
        correct=triggered == query.should_trigger,
        taken_by=dict(Counter(name for result in misses for name in result.loaded).most_common()),
        runs_without_a_load=sum(not result.loaded for result in results),
    )


def trigger_metrics(queries: Sequence[TriggerOutcome]) -> TriggerMetrics:
    """Precision and recall over queries, not over runs: the repeats of a query are not independent."""
    hits = sum(query.triggered and query.should_trigger for query in queries)
    return TriggerMetrics(
        queries=len(queries),
        correct=sum(query.triggered == query.should_trigger for query in queries),
        precision=proportion(hits, sum(query.triggered for query in queries)),
        recall=proportion(hits, sum(query.should_trigger for query in queries)),
    )


def task_metrics(run: MergedRun, task: Task) -> TaskMetrics:
    answers = []
    for call in run.manifest.calls_of(task):
        result, grade = run.results[call.key], run.grades.get(call.key)
        answer = Answer(
            condition=call.condition,
            repeat=call.repeat,
            text=result.answer,
            loaded=result.loaded,
            tokens=result.tokens,
            seconds=result.seconds,
            verdicts=(*result.checks, *(grade.verdicts if grade else ())) or None,
            files=result.files,
        )
        answers.append(answer)

    def assertion(index: int, text: str) -> AssertionMetrics:
        with_skills, without = (
            fmean(a.verdicts[index].passed for a in answers if a.condition == condition and a.verdicts)
            for condition in CONDITIONS
        )
        return AssertionMetrics(
            text=text, with_skills=with_skills, without_skills=without, tells_apart=with_skills != without
        )

    texts = [str(check) for check in task.checks]
    if all(call.key in run.grades for call in run.manifest.calls_of(task)):
        texts += task.assertions
    return TaskMetrics(
        skill=task.skill,
        id=task.id,
        name=task.name,
        prompt=task.prompt,
        expected_output=task.expected_output,
        assertions=[assertion(index, text) for index, text in enumerate(texts)],
        answers=answers,
    )


def output_metrics(tasks: Sequence[TaskMetrics]) -> OutputMetrics:
    about_skills = [task for task in tasks if not task.is_about_rule]
    loads = [task.skill in answer.loaded for task in about_skills for answer in task.under("with")]
    return OutputMetrics(
        tasks=len(tasks),
        loaded=Estimate(fmean(loads), None, None, len(loads)) if loads else None,
        pass_rate=_paired(tasks, _pass_rate, bound=1),
        tokens=_paired(tasks, lambda answer: answer.tokens),
        seconds=_paired(tasks, lambda answer: answer.seconds),
    )


def _pass_rate(answer: Answer) -> float | None:
    return fmean(verdict.passed for verdict in answer.verdicts) if answer.verdicts else None


def _paired(tasks: Sequence[TaskMetrics], measure: Measure, bound: float = float("inf")) -> Paired | None:
    known = (task for task in tasks if task.has(measure))
    pairs = [[task.average(measure, condition) for condition in CONDITIONS] for task in known]
    if not (difference := mean([with_skills - without for with_skills, without in pairs], bound)):
        return None
    with_skills, without = map(fmean, zip(*pairs, strict=True))
    return Paired(with_skills=with_skills, without_skills=without, difference=difference)
