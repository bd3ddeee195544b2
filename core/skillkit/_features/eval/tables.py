"""A report in words and tables, which the terminal and the page both show."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from skillkit._base.text import count
from skillkit._features.eval.comparison import Shift, TriggerComparison
from skillkit._features.eval.metrics import OutputFigures, Paired, QueryFigures, TaskFigures, TriggerFigures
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
    parts = [str(report.target), count(report.scope.runs, "run") + " each"]
    parts += [f"{report.scope.split} split"] if report.scope.split else []
    parts += [f"graded by {report.grader}"] if report.grader else []
    return ", ".join(parts)


def tables(report: Report) -> list[Table]:
    figures = report.skills | ({_ALL: report.total} if len(report.skills) > 1 else {})
    found = [
        _trigger_summary({name: each for name, each in figures.items() if isinstance(each, TriggerFigures)}),
        query_table("Missed", [q for q in report.queries if q.should_trigger and not q.correct]),
        query_table("Triggered wrongly", [q for q in report.queries if q.triggered and not q.correct]),
        _output_summary({name: each for name, each in figures.items() if isinstance(each, OutputFigures)}),
        Table("Failures with skills", ("task", "passed", "assertion", "why"), list(_failures(report.tasks))),
        _undiscriminating(report.tasks),
        *(_comparison(report.against) if report.against else ()),
    ]
    return [table for table in found if table.rows]


def query_table(title: str, queries: Sequence[QueryFigures]) -> Table:
    def taken_by(query: QueryFigures) -> str:
        idle = query.runs - query.loads - sum(query.taken_by.values())
        return (
            ", ".join(f"{name} ({n})" for name, n in (query.taken_by | {"no skill": idle}).items() if n)
            or "-"
        )

    rows = [
        (q.skill, f"{q.loads}/{q.runs}", taken_by(q), q.query + (q.note and f" [{q.note}]")) for q in queries
    ]
    return Table(title, ("skill", "loaded", "taken by", "query"), rows)


def why(verdict: Verdict) -> str:
    if not verdict.unsupported:
        return verdict.reason
    return (
        f"the grader's quote is not in the answer: {verdict.quote}"
        if verdict.quote
        else "the grader gave no quote"
    )


def _trigger_summary(
    figures: dict[str, TriggerFigures], title: str = "Triggering", label: str = "skill"
) -> Table:
    rows = [
        (
            name,
            f"{each.correct}/{each.queries}",
            _estimate(each.precision, ".0%"),
            _estimate(each.recall, ".0%"),
        )
        for name, each in figures.items()
    ]
    return Table(title, (label, "correct", "precision (95%)", "recall (95%)"), rows)


def _output_summary(figures: dict[str, OutputFigures]) -> Table:
    rows = []
    for name, each in figures.items():
        for measure, style in _FORMATS.items():
            paired: Paired | None = getattr(each, measure)
            if paired:
                sides = (format(side, style) for side in (paired.with_skills, paired.without_skills))
                difference = _estimate(paired.difference, f"+{style}")
                rows.append((name, measure.replace("_", " "), *sides, difference, str(paired.difference.n)))
    notes = [
        f"{name} was loaded for only {round(loaded.value * loaded.n)} of {count(loaded.n, 'answer')}."
        for name, each in figures.items()
        if name != _ALL and (loaded := each.loaded) and loaded.value < 1
    ]
    header = ("skill", "measure", "with", "without", "difference (95%)", "tasks")
    return Table("With skills and without", header, rows, notes)


def _failures(tasks: Sequence[TaskFigures]) -> Iterator[Sequence[str]]:
    for task in tasks:
        for index, assertion in enumerate(task.assertions):
            verdicts = [answer.verdicts[index] for answer in task.under("with") if answer.verdicts]
            if failed := [verdict for verdict in verdicts if not verdict.passed]:
                passed = f"{len(verdicts) - len(failed)}/{len(verdicts)}"
                yield f"{task.skill} {task.id}", passed, assertion.text, why(failed[0])


def _undiscriminating(tasks: Sequence[TaskFigures]) -> Table:
    outcomes = {0.0: "always fails", 1.0: "always passes"}
    rows = [
        (
            f"{task.skill} {task.id}",
            outcomes.get(each.with_skills, f"passes {each.with_skills:.0%}"),
            each.text,
        )
        for task in tasks
        for each in task.assertions
        if not each.tells_apart
    ]
    return Table("Assertions that do not tell the conditions apart", ("task", "in both", "assertion"), rows)


def _comparison(against: Against) -> Iterator[Table]:
    figures = against.figures
    better = sum(change.better for change in figures.changes)
    tally = f"{better} better, {len(figures.changes) - better} worse"
    title = f"Before and after, on {count(figures.shared, 'shared case')}"
    notes = [f"Before: {', '.join(against.folders)}", *(f"Changed: {text}" for text in against.differences)]
    if isinstance(figures, TriggerComparison):
        summary = _trigger_summary({"before": figures.before, "after": figures.after}, label="run")
        yield Table(
            title, summary.header, summary.rows, [f"{tally} (sign test: p = {figures.p_value:.2g})", *notes]
        )
    else:
        shifts: dict[str, Shift | None] = {measure: getattr(figures, measure) for measure in _FORMATS}
        rows = [
            (
                measure.replace("_", " "),
                format(s.before, style),
                format(s.after, style),
                _estimate(s.difference, f"+{style}"),
            )
            for measure, style in _FORMATS.items()
            if (s := shifts[measure])
        ]
        yield Table(title, ("with skills", "before", "after", "difference (95%)"), rows, [tally, *notes])
    changes = [
        (
            each.skill,
            "better" if each.better else "worse",
            f"{each.before:.0%}",
            f"{each.after:.0%}",
            each.case,
        )
        for each in sorted(figures.changes, key=lambda change: change.better)
    ]
    yield Table("What changed", ("skill", "change", "before", "after", "case"), changes)


def _estimate(estimate: Estimate | None, style: str) -> str:
    if not estimate:
        return "-"
    interval = "" if estimate.low is None else f" ({estimate.low:{style}} to {estimate.high:{style}})"
    return f"{estimate.value:{style}}{interval}"
