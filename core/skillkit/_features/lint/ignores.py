"""The table [lint] of corpus.toml, which switches codes off."""

from collections.abc import Iterator

from skillkit._base.errors import suggestion
from skillkit._features.lint.documents import ItemDocument
from skillkit._features.lint.findings import CODES, Finding
from skillkit._features.lint.subject import Subject
from skillkit_runtime.selectors import matching


def off(subject: Subject, document: ItemDocument | None = None) -> set[str]:
    settings = subject.manifest.lint
    lists = [
        codes for selector, codes in settings.ignore_in.items() if document and _selects(selector, document)
    ]
    return {code.strip().lower() for codes in (settings.ignore, *lists) for code in codes} - {"unreadable"}


def check(subject: Subject) -> Iterator[Finding]:
    """A switch that does nothing is a mistake, or a leftover."""
    settings = subject.manifest.lint
    for selector, codes in {"ignore": settings.ignore, **settings.ignore_in}.items():
        for code in codes:
            if (name := code.strip().lower()) not in CODES or name == "unreadable":
                cause = "cannot be ignored" if name in CODES else f"is no lint code{suggestion(name, CODES)}"
                yield subject.in_manifest(
                    "lint-setting", ["lint", selector, code], f"'{code}' {cause}", "Correct it, or remove it."
                )
    for selector in settings.ignore_in if not subject.corpus.problems else ():
        if not any(_selects(selector, document) for document in subject.documents):
            message = f"'{selector}' matches no item{suggestion(selector, (d.id for d in subject.documents))}"
            yield subject.in_manifest(
                "lint-setting", ["ignore_in", selector], message, "Correct it, or remove it."
            )


def _selects(selector: str, document: ItemDocument) -> bool:
    return bool(matching(selector, [document.id]))
