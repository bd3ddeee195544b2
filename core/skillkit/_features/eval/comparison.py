"""Comparing two runs on the cases that they share. Cases are matched by their text."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from skillkit._features.eval.metrics import (
    Measure,
    QueryMetrics,
    TaskMetrics,
    TriggerMetrics,
    trigger_metrics,
)
from skillkit._features.eval.statistics import Estimate, mean, sign_test


@dataclass(frozen=True)
class Change:
    """A change in a query's load rate, or in an assertion's pass rate with skills."""

    skill: str
    case: str
    before: float
    after: float
    better: bool


@dataclass(frozen=True, kw_only=True)
class Shift:
    before: float
    after: float
    difference: Estimate


@dataclass(frozen=True, kw_only=True)
class TriggerComparison:
    shared: int
    changes: list[Change]
    before: TriggerMetrics
    after: TriggerMetrics
    p_value: float


@dataclass(frozen=True, kw_only=True)
class OutputComparison:
    """Compares only the answers that had the skills."""

    shared: int
    changes: list[Change]
    pass_rate: Shift | None
    tokens: Shift | None
    seconds: Shift | None


def compare_queries(before: Sequence[QueryMetrics], after: Sequence[QueryMetrics]) -> TriggerComparison:
    earlier = {(query.skill, query.query, query.should_trigger): query for query in before}
    pairs = [(old, new) for new in after if (old := earlier.get((new.skill, new.query, new.should_trigger)))]
    changes = [
        Change(skill=new.skill, case=new.query, before=old.rate, after=new.rate, better=new.correct)
        for old, new in pairs
        if old.correct != new.correct
    ]
    better = sum(change.better for change in changes)
    return TriggerComparison(
        shared=len(pairs),
        changes=changes,
        before=trigger_metrics([old for old, _ in pairs]),
        after=trigger_metrics([new for _, new in pairs]),
        p_value=sign_test(better, len(changes) - better),
    )


def compare_tasks(before: Sequence[TaskMetrics], after: Sequence[TaskMetrics]) -> OutputComparison:
    earlier = {(task.skill, task.id, task.prompt): task for task in before}
    pairs = [(old, new) for new in after if (old := earlier.get((new.skill, new.id, new.prompt)))]
    changes: list[Change] = []
    pass_rates = []
    for old, new in pairs:
        was = {assertion.text: assertion.with_skills for assertion in old.assertions}
        if now := {a.text: a.with_skills for a in new.assertions if a.text in was}:
            pass_rates.append((fmean(was[text] for text in now), fmean(now.values())))
        for text, rate in now.items():
            if rate != was[text]:
                case = f"{new.id}: {text}"
                changes.append(Change(new.skill, case, was[text], rate, better=rate > was[text]))

    def shift(measure: Measure) -> Shift | None:
        known = ((old, new) for old, new in pairs if old.has(measure) and new.has(measure))
        return _shift([(old.average(measure, "with"), new.average(measure, "with")) for old, new in known])

    return OutputComparison(
        shared=len(pairs),
        changes=changes,
        pass_rate=_shift(pass_rates, bound=1),
        tokens=shift(lambda answer: answer.tokens),
        seconds=shift(lambda answer: answer.seconds),
    )


def _shift(pairs: Sequence[tuple[float, float]], bound: float = float("inf")) -> Shift | None:
    if not (difference := mean([after - before for before, after in pairs], bound)):
        return None
    before, after = map(fmean, zip(*pairs, strict=True))
    return Shift(before=before, after=after, difference=difference)
