"""A run's whole report."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from skillkit._base.errors import UsageError
from skillkit._features.eval import comparison, metrics
from skillkit._features.eval.metrics import OutputMetrics, QueryMetrics, TaskMetrics, TriggerMetrics
from skillkit._features.eval.options import changed_options
from skillkit._features.eval.records import Kind, Scope, Target
from skillkit._features.eval.shards import MergedRun
from skillkit._read.evaluation_cases import Query, Task


@dataclass(frozen=True, kw_only=True)
class Against:
    folders: list[str]
    differences: list[str]
    """What differs between the two runs, apart from their cases."""
    figures: comparison.TriggerComparison | comparison.OutputComparison


@dataclass(kw_only=True)
class Report:
    kind: Kind
    folders: list[str]
    target: Target
    scope: Scope
    harness_version: str | None
    grader: Target | None
    gaps: list[str]
    total: TriggerMetrics | OutputMetrics
    skills: dict[str, TriggerMetrics | OutputMetrics]
    queries: list[QueryMetrics]
    tasks: list[TaskMetrics]
    against: Against | None = None
    needs_grading: Annotated[bool, Field(exclude=True)]

    @property
    def has_passed(self) -> bool:
        """For `--check`: no case got worse; or, without an earlier run, no case failed."""
        if self.against:
            return all(change.better for change in self.against.figures.changes)
        passes = (assertion.with_skills == 1 for task in self.tasks for assertion in task.assertions)
        return all(query.correct for query in self.queries) and all(passes)


def build(run: MergedRun, earlier: MergedRun | None = None) -> Report:
    manifest, cases = run.manifest, run.finished
    queries = [metrics.query_metrics(run, case) for case in cases if isinstance(case, Query)]
    tasks = [metrics.task_metrics(run, case) for case in cases if isinstance(case, Task)]

    def summary(*skills: str) -> TriggerMetrics | OutputMetrics:
        if manifest.kind == "trigger":
            return metrics.trigger_metrics([query for query in queries if query.skill in skills])
        return metrics.output_metrics([task for task in tasks if task.skill in skills])

    skills = list(dict.fromkeys(case.skill for case in cases))
    report = Report(
        kind=manifest.kind,
        folders=list(map(str, run.folders)),
        target=manifest.target,
        scope=manifest.scope,
        harness_version=manifest.harness_version,
        grader=next((grade.grader for grade in run.grades.values()), None),
        gaps=list(run.gaps),
        total=summary(*skills),
        skills={skill: summary(skill) for skill in skills},
        queries=queries,
        tasks=tasks,
        needs_grading=run.needs_grading,
    )
    if earlier:
        report.gaps += [f"in the earlier run, {gap}" for gap in earlier.gaps]
        report.against = _against(earlier, run, report)
    return report


def _against(earlier: MergedRun, run: MergedRun, after: Report) -> Against:
    before = build(earlier)
    if before.kind != after.kind:
        raise UsageError(f"a run of `eval {after.kind}` cannot be compared with one of `eval {before.kind}`")
    compared = (
        comparison.compare_queries(before.queries, after.queries)
        if after.kind == "trigger"
        else comparison.compare_tasks(before.tasks, after.tasks)
    )
    if not compared.shared:
        raise UsageError("the two runs have no finished query or task in common")
    old, new = earlier.manifest, run.manifest
    differences = list(changed_options(old.target, new.target))
    if old.target.harness == new.target.harness:
        if old.corpus_digest != new.corpus_digest:
            differences.append("the corpus's skills differ")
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
