"""A run's whole report."""

from dataclasses import dataclass

from skillkit._base.errors import UsageError
from skillkit._features.eval import metrics
from skillkit._features.eval.comparison import (
    OutputComparison,
    TriggerComparison,
    compare_queries,
    compare_tasks,
)
from skillkit._features.eval.measuring import changed_options
from skillkit._features.eval.metrics import OutputFigures, QueryFigures, TaskFigures, TriggerFigures
from skillkit._features.eval.records import Kind, Scope, Target
from skillkit._features.eval.shards import Gathered
from skillkit._read.evaluations import Query, Task


@dataclass(frozen=True, kw_only=True)
class Against:
    folders: list[str]
    differences: list[str]
    """Other than the cases: what was changed between the two runs."""
    figures: TriggerComparison | OutputComparison


@dataclass(kw_only=True)
class Report:
    kind: Kind
    folders: list[str]
    target: Target
    scope: Scope
    harness_version: str | None
    grader: Target | None
    gaps: list[str]
    total: TriggerFigures | OutputFigures
    skills: dict[str, TriggerFigures | OutputFigures]
    queries: list[QueryFigures]
    tasks: list[TaskFigures]
    against: Against | None = None

    @property
    def is_well(self) -> bool:
        """Nothing got worse; or, with nothing to compare, nothing is wrong."""
        if self.against:
            return all(change.better for change in self.against.figures.changes)
        passes = (assertion.with_skills == 1 for task in self.tasks for assertion in task.assertions)
        return all(query.correct for query in self.queries) and all(passes)


def build(run: Gathered, earlier: Gathered | None = None) -> Report:
    manifest, cases = run.manifest, run.finished
    queries = [metrics.of_query(run, case) for case in cases if isinstance(case, Query)]
    tasks = [metrics.of_task(run, case) for case in cases if isinstance(case, Task)]

    def summary(*skills: str) -> TriggerFigures | OutputFigures:
        if manifest.kind == "trigger":
            return metrics.of_queries([query for query in queries if query.skill in skills])
        return metrics.of_tasks([task for task in tasks if task.skill in skills])

    skills = list(dict.fromkeys(case.skill for case in cases))
    report = Report(
        kind=manifest.kind,
        folders=list(map(str, run.folders)),
        target=manifest.target,
        scope=manifest.scope,
        harness_version=manifest.harness_version,
        grader=next((grade.grader for grade in run.grades.values()), None),
        gaps=[*run.gaps, *(f"in the earlier run, {gap}" for gap in (earlier.gaps if earlier else ()))],
        total=summary(*skills),
        skills={skill: summary(skill) for skill in skills},
        queries=queries,
        tasks=tasks,
    )
    if earlier:
        report.against = _against(earlier, run, report)
    return report


def _against(earlier: Gathered, run: Gathered, after: Report) -> Against:
    before = build(earlier)
    if before.kind != after.kind:
        raise UsageError(f"a run of `eval {after.kind}` cannot be compared with one of `eval {before.kind}`")
    compared = (
        compare_queries(before.queries, after.queries)
        if after.kind == "trigger"
        else compare_tasks(before.tasks, after.tasks)
    )
    if not compared.shared:
        raise UsageError("the two runs have no finished query or task in common")
    old, new = earlier.manifest, run.manifest
    differences = list(changed_options(old.target, new.target))
    if old.target.harness == new.target.harness:
        differences += ["the corpus's skills differ"] if old.corpus_digest != new.corpus_digest else []
        if old.harness_version != new.harness_version:
            differences.append(f"{new.target.harness} was {old.harness_version} and is {new.harness_version}")
    differences += (
        f"the description of {name} was: {old.descriptions[name]}"
        for name, description in new.descriptions.items()
        if old.descriptions.get(name, description) != description
    )
    if before.grader != after.grader:
        differences.append(f"the grader was {before.grader or 'none'} and is {after.grader or 'none'}")
    return Against(folders=before.folders, differences=differences, figures=compared)
