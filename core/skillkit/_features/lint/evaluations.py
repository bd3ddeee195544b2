"""The shape of trigger.json and evals.json. No model is called."""

from collections.abc import Iterator

from skillkit._features.lint.findings import Finding
from skillkit._features.lint.subject import Subject
from skillkit._model.items import Skill
from skillkit._read.evaluations import EVALUATIONS, check_evaluations

_REMEDY = "Mend it, so that `skillkit eval` can read the file."


def check(subject: Subject) -> Iterator[Finding]:
    """A project's evaluations lie beside its own corpus, and may be about any source's skills."""
    root = subject.root.parent if subject.is_own else subject.root
    corpora = (*subject.sources, subject.corpus) if (root / EVALUATIONS).is_dir() else (subject.corpus,)
    skills = {item.name: item for corpus in corpora for item in corpus.items if isinstance(item, Skill)}
    for problem in check_evaluations(root, list(skills.values())):
        yield Finding("evaluation", root / problem.path, problem.line or 1, problem.message, _REMEDY)
