"""What install would refuse, leave out or rename."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import deepcopy

from skillkit._base.errors import Unreadable
from skillkit._features.lint.documents import ItemDocument
from skillkit._features.lint.findings import LintFinding, as_finding
from skillkit._features.lint.linted_corpus import LintedCorpus
from skillkit._read.items import build


def check(linted: LintedCorpus, document: ItemDocument) -> Iterator[LintFinding]:
    if not document.page.body:
        message = f"has no body, so install leaves the {document.kind} out"
        yield document.finding("empty-body", len(document.lines), message, "Write it, or delete the file.")
    if linted.corpus.notes and _was_renamed(document):
        message = f"shares its name with a different {document.kind}, so it is installed as {document.id}"
        yield document.finding("name-clash", document.line_of("name"), message, "Rename one of them.")
    for reference in document.references:
        if problem := reference.decoding_problem:
            yield reference.finding("unreadable", problem.line or 1, "is not UTF-8 text", "Save it as UTF-8.")


def _was_renamed(document: ItemDocument) -> bool:
    """Whether the item has another name in the corpus than its file alone would give it."""
    page = deepcopy(document.page)
    with suppress(Unreadable):
        alone = build(document.kind, page, document.name, path=document.path, source="", dialect="")
        return alone.id != document.id and document.item is not None
    return False


def unreadable(linted: LintedCorpus, found: Sequence[LintFinding]) -> Iterator[LintFinding]:
    """The reader's problems, except those that a check has reported under the problem's own code."""
    reported = {(finding.path, finding.code) for finding in found}
    for problem in linted.corpus.problems:
        path = linted.root / problem.path
        if (str(path), problem.code) not in reported:
            yield as_finding(problem, path, "unreadable", "Mend it: install refuses the file.")
