"""Descriptions, which are all that a model sees when it chooses an item."""

import re
from collections.abc import Iterator

from skillkit._features.lint.documents import ItemDocument
from skillkit._features.lint.findings import LintFinding
from skillkit._features.lint.linted_corpus import LintedCorpus
from skillkit._model.items import Rule, Skill
from skillkit._read.names import DESCRIPTION_LIMIT
from skillkit._select import templates

TAG = re.compile(r"</?[A-Za-z][^<>]*>")
SAYS_WHEN = re.compile(
    r"\b(?:when(?:ever)?|any ?time)\b|\bif (?:you|the|an?|asked)\b"
    r"|\b(?:use[ds]?|useful|invoke[ds]?|trigger(?:s|ed)?|activates?|appl(?:y|ies)|load|run|read)\b"
    r"(?: (?:this|it|the|skill|only|proactively))*"
    r" (?:for|to|on|in|at|by|with|if|as|before|after|during|while|once)\b"
    r"|\btriggers?(?: include|:)",
    re.IGNORECASE,
)


def check(linted: LintedCorpus, document: ItemDocument) -> Iterator[LintFinding]:
    item, line, text = document.item, document.line_of("description"), document.description
    if item and item.templated:
        text = templates.fill(text, linted.variables)[0].strip()
    if not text:
        yield from _missing(document, line)
        return
    # Some harnesses count UTF-16 units, and the validator counts the line feed that ends a block.
    written = document.value("description")
    padding = len(written) - len(written.strip()) if isinstance(written, str) else 0
    length = len(text.encode("utf-16-le")) // 2 + padding
    if length > DESCRIPTION_LIMIT and document.kind in ("skill", "command"):
        message = f"the description has {length:,} characters, over {DESCRIPTION_LIMIT:,}"
        yield document.finding("description-length", line, message, "Keep what it does and when to use it.")
    if document.kind != "skill":
        return
    if tag := TAG.search(text):
        message = f"the description holds '{tag[0]}', which reads as a tag in the skill listing"
        yield document.finding("description-tag", line, message, "Say it without angle brackets.")
    if not SAYS_WHEN.search(text) and not (isinstance(item, Skill) and item.hidden):
        message = "the description does not say when to use the skill"
        yield document.finding("description-when", line, message, "Add 'Use when ...', in a user's words.")


def _missing(document: ItemDocument, line: int) -> Iterator[LintFinding]:
    item = document.item
    if document.kind == "skill":
        message = "has no `description`, by which models choose a skill"
        yield document.finding("skill-description", line, message, "Say what it does and when to use it.")
    elif document.kind != "rule" or (isinstance(item, Rule) and item.on_request and not item.is_living):
        listed_by = "name" if document.kind == "rule" else "first line"
        message = f"has no `description`, so the {document.kind} is listed by its {listed_by}"
        yield document.finding("description-missing", line, message, "Say in one sentence what it is for.")
