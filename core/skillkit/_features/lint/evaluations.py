"""Checks the shape of trigger.json and evals.json. No model is called."""

from collections.abc import Iterator

from skillkit._features.lint.documents import Document
from skillkit._features.lint.findings import LintFinding, as_finding
from skillkit._features.lint.linted_corpus import LintedCorpus
from skillkit._model.items import Rule, Skill
from skillkit._read.evaluations import EVALUATIONS, TASKS_FILE, TRIGGER_FILE, check_evaluations, files_named

_WRITTEN_BY_NEW = '"Replace this with '
_REMEDY = "Mend it, so that `skillkit eval` can read the file."


def check(linted: LintedCorpus) -> Iterator[LintFinding]:
    """A project's evaluations lie beside its own corpus, and may be about any source's skills."""
    root = linted.root.parent if linted.is_own else linted.root
    corpora = (*linted.sources, linted.corpus) if (root / EVALUATIONS).is_dir() else (linted.corpus,)
    items = {item.id: item for corpus in corpora for item in corpus.items if isinstance(item, Skill | Rule)}
    for problem in check_evaluations(root, list(items.values())):
        yield as_finding(problem, root / problem.path, "evaluation", _REMEDY)
    for item in items.values():
        for path in (*files_named(TASKS_FILE, root, item), *files_named(TRIGGER_FILE, root, item)):
            yield from _placeholder(linted.document_at(path))


def _placeholder(cases: Document | None) -> Iterator[LintFinding]:
    if cases and not cases.decoding_problem and (offset := cases.text.find(_WRITTEN_BY_NEW)) >= 0:
        message = "still has a case that `skillkit new eval` wrote, which measures nothing"
        yield cases.finding("placeholder", cases.line_at(offset), message, "Write a case of your own.")
