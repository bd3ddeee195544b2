"""Text that a user would want to see before installing it."""

from collections.abc import Iterator

from skillkit._features.lint.documents import Document, ItemDocument
from skillkit._features.lint.findings import LintFinding
from skillkit._features.lint.linted_corpus import LintedCorpus
from skillkit._select.suspicious import PROSE_SUFFIXES, passages

_REMEDY = "Remove it, or have the model ask the user first. `install` and `show` point it out."


def check(linted: LintedCorpus, document: ItemDocument) -> Iterator[LintFinding]:
    files = document.item.files if document.item else ()
    prose = (file for file in files if file.path.lower().endswith(PROSE_SUFFIXES))
    for text in (document, *(Document(document.path.parent / file.path, file.data) for file in prose)):
        for passage in () if text.decoding_problem else passages(text.text):
            yield text.finding(passage.code, passage.line, str(passage), _REMEDY)
