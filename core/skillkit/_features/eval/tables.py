"""A report as tables of text, which the terminal and the HTML page both show."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from skillkit._base.text import plural
from skillkit._features.eval.comparison import TriggerComparison
from skillkit._features.eval.metrics import OutputMetrics, QueryMetrics, TaskMetrics, TriggerMetrics
from skillkit._features.eval.records import Verdict
from skillkit._features.eval.report import Against, Report
from skillkit._features.eval.statistics import Estimate

_FORMATS = {"pass_rate": "z.0%", "tokens": "z,.0f", "seconds": "z,.1f"}
_ALL = "all skills"


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()


def heading(report: Report) -> str:
    parts = [str(report.target), plural(report.scope.runs, "run") + " each"]
    if report.scope.split:
        parts.append(f"{report.scope.split} split")
    if report.grader:
        parts.append(f"graded by {report.grader}")
    return ", ".join(parts)


def tables(report: Report) -> list[Table]:
    metrics = dict(report.skills)
    if len(metrics) > 1:
        metrics[_ALL] = report.total
    measured = "skills or the rule" if any(task.is_about_rule for task in report.tasks) else "skills"
    outputs = {name: each for name, each in metrics.items() if isinstance(each, OutputMetrics)}
    failures = list(_failures(report.tasks))
    found = [
        _trigger_summary({name: each for name, each in metrics.items() if isinstance(each, TriggerMetrics)}),
        query_table("Missed", [q for q in report.queries if q.should_trigger and not q.correct]),
        query_table("Triggered wrongly", [q for q in report.queries if q.triggered and not q.correct]),
        _output_summary(f"With {measured} and without", outputs),
        Table(f"Failures with {measured}", ("task", "passed", "assertion", "why"), failures),
        _undiscriminating(report.tasks),
        *(_comparison(report.against) if report.against else ()),
    ]
    return [table for table in found if table.rows]


def query_table(title: str, queries: Sequence[QueryMetrics]) -> Table:
    rows = []
    for query in queries:
        others = query.taken_by | {"no skill": query.runs_without_a_load}
        taken_by = ", ".join(f"{name} ({times})" for name, times in others.items() if times)
        text = f"{query.query} [{query.note}]" if query.note else query.query
        rows.append((query.skill, f"{query.loads}/{query.runs}", taken_by or "-", text))
    return Table(title, ("skill", "loaded", "taken by", "query"), rows)


def verdict_reason(verdict: Verdict) -> str:
    if not verdict.unsupported:
        return verdict.reason
    if not verdict.quote:
        return "the grader gave no quote"
    return f"the grader's quote is not in the answer: {verdict.quote}"


def _trigger_summary(metrics: dict[str, TriggerMetrics], label: str = "skill") -> Table:
    rows = []
    for name, each in metrics.items():
        precision, recall = _estimate(each.precision, ".0%"), _estimate(each.recall, ".0%")
        rows.append((name, f"{each.correct}/{each.queries}", precision, recall))
    return Table("Triggering", (label, "correct", "precision (95%)", "recall (95%)"), rows)


def _output_summary(title: str, metrics: dict[str, OutputMetrics]) -> Table:
    rows = []
    for name, each in metrics.items():
        for measure in _FORMATS:
            if paired := getattr(each, measure):
                cells = _measure_cells(measure, paired.with_skills, paired.without_skills, paired.difference)
                rows.append((name, *cells, str(paired.difference.n)))
    notes = [
        f"{name} was loaded for only {round(loaded.value * loaded.n)} of {plural(loaded.n, 'answer')}."
        for name, each in metrics.items()
        if name != _ALL and (loaded := each.loaded) and loaded.value < 1
    ]
    header = ("skill", "measure", "with", "without", "difference (95%)", "tasks")
    return Table(title, header, rows, notes)


def _failures(tasks: Sequence[TaskMetrics]) -> Iterator[Sequence[str]]:
    for task in tasks:
        for index, assertion in enumerate(task.assertions):
            verdicts = [answer.verdicts[index] for answer in task.under("with") if answer.verdicts]
            if failed := [verdict for verdict in verdicts if not verdict.passed]:
                passed = f"{len(verdicts) - len(failed)}/{len(verdicts)}"
                yield f"{task.skill} {task.id}", passed, assertion.text, verdict_reason(failed[0])


def _undiscriminating(tasks: Sequence[TaskMetrics]) -> Table:
    outcomes = {0.0: "always fails", 1.0: "always passes"}
    rows = []
    for task in tasks:
        for assertion in task.assertions:
            if not assertion.tells_apart:
                outcome = outcomes.get(assertion.with_skills, f"passes {assertion.with_skills:.0%}")
                rows.append((f"{task.skill} {task.id}", outcome, assertion.text))
    return Table("Assertions that do not tell the conditions apart", ("task", "in both", "assertion"), rows)


def _comparison(against: Against) -> Iterator[Table]:
    metrics = against.figures
    better = sum(change.better for change in metrics.changes)
    tally = f"{better} better, {len(metrics.changes) - better} worse"
    title = f"Before and after, on {plural(metrics.shared, 'shared case')}"
    notes = [f"Before: {', '.join(against.folders)}", *(f"Changed: {text}" for text in against.differences)]
    if isinstance(metrics, TriggerComparison):
        summary = _trigger_summary({"before": metrics.before, "after": metrics.after}, label="run")
        tally += f" (sign test: p = {metrics.p_value:.2g})"
        yield Table(title, summary.header, summary.rows, [tally, *notes])
    else:
        rows = []
        for measure in _FORMATS:
            if shift := getattr(metrics, measure):
                rows.append(_measure_cells(measure, shift.before, shift.after, shift.difference))
        yield Table(title, ("with skills", "before", "after", "difference (95%)"), rows, [tally, *notes])
    changes = []
    for change in sorted(metrics.changes, key=lambda change: change.better):
        direction = "better" if change.better else "worse"
        changes.append((change.skill, direction, f"{change.before:.0%}", f"{change.after:.0%}", change.case))
    yield Table("What changed", ("skill", "change", "before", "after", "case"), changes)


def _measure_cells(measure: str, first: float, second: float, difference: Estimate) -> Sequence[str]:
    name, style = measure.replace("_", " "), _FORMATS[measure]
    return name, format(first, style), format(second, style), _estimate(difference, f"+{style}")


def _estimate(estimate: Estimate | None, style: str) -> str:
    if not estimate:
        return "-"
    interval = "" if estimate.low is None else f" ({estimate.low:{style}} to {estimate.high:{style}})"
    return f"{estimate.value:{style}}{interval}"
