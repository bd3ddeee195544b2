"""Wording that goes stale, or that leaves a model guessing."""

import re
from collections.abc import Iterator

from skillkit._features.lint.documents import Document, ItemDocument
from skillkit._features.lint.findings import LintFinding
from skillkit._features.lint.linted_corpus import LintedCorpus
from skillkit._features.lint.outline import Span, sentences

_CODE_OR_QUOTATION = re.compile(r'`[^`]*`|"[^"]*"|“[^”]*”')
_ABLE = (
    r"(?:un)?support(?:s|ed)?|(?:un)?available|implemented|(?:im)?possible|released|exposed|provided|limited"
)
_DOES = r"support|work|handle|allow|provide|offer|expose|accept|ship|implement"
_NOT = r"(?:not|cannot|\w+n't)"
_NEAR = r"(?:\s+[\w'-]+){0,%d}?\s+"
_DATED = re.compile(
    "|".join(
        (
            rf"\b(?:currently|today,?){_NEAR % 3}(?:{_ABLE}|(?:{_DOES})s|cannot|can't|can only|lacks)\b",
            rf"\b{_NOT}\s+(?:currently|yet)\s+(?:be\s+|been\s+)?(?:{_ABLE}|{_DOES})\b",
            rf"\b(?:{_ABLE}|(?:{_DOES})s|cannot|can't|{_NOT}\s+(?:{_DOES})|(?:there\s+(?:is|are)|has)\s+no)"
            rf"{_NEAR % 6}(?:today(?!')|(?:yet|currently)(?!\s+\w))\b",
        )
    ),
    re.IGNORECASE,
)
_TIME_WORD = re.compile(r"\b(?:currently|yet|today)\b", re.IGNORECASE)
_CONDITION = re.compile(r"\b(?:if|when|whether|until|unless|while|that|which|what)\b", re.IGNORECASE)

_POINTER = r"(?:\[[^\]]*\]\((?:\./)?references/[^)]*\)|`?(?:\./)?references/[^\s`]*`?)"
_MORE = r"(?:for(?:\s+(?:the|more|further|full|additional|complete|all|details?|info|information))+)"
_BARE = re.compile(
    rf"\(?(?:{_MORE},?\s+)?(?:also\s+)?(?:see|read|refer\s+to|consult)(?:\s+also)?:?\s+(?:the\s+)?"
    rf"{_POINTER}(?:\s*(?:,|and|,\s*and)\s+{_POINTER})*(?:\s+{_MORE})?[.)]*",
    re.IGNORECASE,
)


def check(linted: LintedCorpus, document: ItemDocument) -> Iterator[LintFinding]:
    yield from _dated(document, sentences(Span(document.description, document.line_of("description"))))
    for text in document.texts():
        yield from _dated(text, text.outline.sentences)
    for sentence in document.outline.sentences if document.kind == "skill" else ():
        if _BARE.fullmatch(sentence.text.replace("**", "")):
            message = "points to a reference without saying when it is needed"
            remedy = "Name the situation: 'When a migration fails, read [...](references/...)'."
            yield document.finding("bare-reference", sentence.line, message, remedy)


def _dated(document: Document, said: list[Span]) -> Iterator[LintFinding]:
    for sentence in said:
        text = _CODE_OR_QUOTATION.sub(lambda code: re.sub(r"[^\n]", "x", code[0]), sentence.text)
        text = text.replace("*", " ").replace("\u2019", "'")
        if not (claim := _DATED.search(text)):
            continue
        clause = re.split("[,;:\u2014]", text[: claim.start()])[-1]
        # "If it does not work yet" is about the task in hand, and not about a product.
        if not _CONDITION.search(clause) and (word := _TIME_WORD.search(text, claim.start())):
            message = f"'{word[0]}' makes a claim that goes stale unnoticed"
            remedy = "State the fact plainly, or name the version that it holds for."
            yield document.finding("dated-claim", sentence.line_at(word.start()), message, remedy)
