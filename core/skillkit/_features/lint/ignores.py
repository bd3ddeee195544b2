"""The keys `ignore` and `ignore_in` under [lint] in corpus.toml."""

from collections.abc import Iterator

from skillkit._base.errors import suggestion
from skillkit._features.lint.documents import ItemDocument
from skillkit._features.lint.findings import CODES, LintFinding
from skillkit._features.lint.linted_corpus import LintedCorpus
from skillkit_runtime.selectors import matching

_REMEDY = "Correct it, or remove it."


def ignored_codes(linted: LintedCorpus, document: ItemDocument | None = None) -> set[str]:
    """The codes that are ignored in the whole corpus, and those that are ignored in `document`."""
    codes = list(linted.manifest.lint.ignore)
    for selector, its_codes in linted.manifest.lint.ignore_in.items():
        if document and matching(selector, [document.id], [linted.corpus.name]):
            codes += its_codes
    return {code.strip().lower() for code in codes} - {"unreadable"}


def check(linted: LintedCorpus) -> Iterator[LintFinding]:
    """Reports ignores that have no effect."""
    settings = linted.manifest.lint
    for selector, codes in {"ignore": settings.ignore, **settings.ignore_in}.items():
        for code in codes:
            if (name := code.strip().lower()) not in CODES or name == "unreadable":
                cause = "cannot be ignored" if name in CODES else f"is no lint code{suggestion(name, CODES)}"
                message = f"'{code}' {cause}"
                yield linted.in_manifest("lint-setting", ["lint", selector, code], message, _REMEDY)
    ids = [document.id for document in linted.documents]
    for selector in settings.ignore_in:
        if not linted.corpus.problems and not matching(selector, ids, [linted.corpus.name]):
            message = f"'{selector}' matches no item{suggestion(selector, ids)}"
            yield linted.in_manifest("lint-setting", ["ignore_in", selector], message, _REMEDY)
