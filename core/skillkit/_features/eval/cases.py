"""The cases of a run, with their input files."""

import os
from collections.abc import Mapping, Sequence

from skillkit._base.errors import SkillkitError, UsageError
from skillkit._base.text import first_few
from skillkit._features.eval.choose import choose
from skillkit._features.eval.corpus import EvaluatedCorpus
from skillkit._features.eval.records import Kind, Scope
from skillkit._model.artifacts import File
from skillkit._model.items import Rule, Skill
from skillkit._project.evaluated_items import require_measurable
from skillkit._read.evaluation_cases import Case, Task
from skillkit._read.evaluations import TASKS_FILE, TRIGGER_FILE, read_evaluations, subject_of

InputFiles = Mapping[Task, Sequence[File]]


def chosen_cases(kind: Kind, corpus: EvaluatedCorpus, scope: Scope) -> tuple[tuple[Case, ...], InputFiles]:
    items = _measured_items(kind, corpus, scope)
    file = TRIGGER_FILE if kind == "trigger" else TASKS_FILE
    found = read_evaluations(corpus.root, items, [file])
    if found.problems:
        raise SkillkitError(*found.problems)
    written: list[Case] = [*found.queries, *found.tasks]
    named = {subject_of(item) for item in items} if scope.skill or scope.rule else set()
    lacking = sorted(named - {case.skill for case in written})
    if lacking or not written:
        raise UsageError(
            f"there is no {file} for {first_few(lacking) or f'any listed skill in {corpus.root}'}",
            remedy=f"Start one with `skillkit new eval {lacking[0] if lacking else 'NAME'}`.",
        )
    if not (cases := tuple(choose(written, scope))):
        raise UsageError(f"the {scope.split} split is empty; it needs more queries")
    return cases, {
        task: [
            File(name, path.read_bytes(), executable=bool(os.stat(path).st_mode & 0o100))
            for name, path in found.inputs[task].items()
        ]
        for task in cases
        if isinstance(task, Task)
    }


def _measured_items(kind: Kind, corpus: EvaluatedCorpus, scope: Scope) -> list[Skill | Rule]:
    selection, view = corpus.selection, corpus.selection.public_view()
    named = {view.get("skill", name).id for name in scope.skill}
    named |= {view.get("rule", name).id for name in scope.rule}
    require_measurable(skill for skill in selection.skills if skill.id in named)
    items: list[Skill | Rule] = [skill for skill in selection.skills if not skill.hidden]
    if kind == "outputs":
        items += selection.rules
    return [item for item in items if item.id in named or not named]
