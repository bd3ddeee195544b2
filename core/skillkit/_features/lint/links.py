"""Links that lead nowhere."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from skillkit._features.lint.documents import Document, ItemDocument
from skillkit._features.lint.findings import WARNING_OR_STYLE, LintFinding
from skillkit._features.lint.linted_corpus import LintedCorpus
from skillkit._model.kinds import KINDS

_NOT_A_FILE = re.compile(r"[A-Za-z][\w+.-]*:|[/~]|.*(?:\{\{|\$)")  # a URL, a site's path, or a placeholder
_PLACEHOLDER = re.compile(r"(?i)(?:[\w-]*[_-])?(?:url|link|path|href)|\.{3}|.*(?:path/to/|[{<*]).*")
_NO_HEADING = "there is no such heading"
_ITEM_PATH = re.compile(r"([^/]+)/([^/]+?)(?:\.md|/.*)")
_KIND_BY_FOLDER = {kind.plural: kind.name for kind in KINDS.values() if not kind.settings}


def check(linted: LintedCorpus, document: ItemDocument) -> Iterator[LintFinding]:
    for text in document.texts():
        targets = text.skim.link_targets
        if targets is not None and not any(_why_dead(linted, text, target) for target in targets):
            continue
        for link in text.outline.links:
            if cause := _why_dead(linted, text, link.text):
                message = f"the link to '{unquote(link.text)}' is dead: {cause}"
                # A model still finds the file, and a placeholder only shows the form of a link.
                is_harmless = cause == _NO_HEADING or _PLACEHOLDER.fullmatch(unquote(link.text))
                level = WARNING_OR_STYLE if is_harmless else None
                yield text.finding(
                    "dead-link", link.line, message, "Correct the link, or remove it.", level=level
                )


def _target(document: Document, link: str) -> str | None:
    if _NOT_A_FILE.match(unquote(link)):
        return None
    name = unquote(re.split("[#?]", link)[0])
    return os.path.normpath(os.path.join(document.path, os.pardir, name) if name else document.path)


def _why_dead(linted: LintedCorpus, document: Document, link: str) -> str:
    if not (target := _target(document, link)):
        return ""
    if not (found := linted.on_disk(target)):
        if linted.is_ignored(target):
            return "git ignores the file, so install leaves it out"
        return "" if _is_in_project(linted, document, target) else "there is no such file"
    if found != target:
        return f"the name on disk is '{os.path.relpath(found, document.path.parent)}', and letter case counts"
    anchor = unquote(link.partition("#")[2]).lower()
    if not anchor or re.fullmatch(r"l\d+(?:-l\d+)?", anchor) or not target.lower().endswith(".md"):
        return ""
    linked = document if target == str(document.path) else linted.document_at(Path(target))
    is_dead = linked and not linked.decoding_problem and not linked.has_anchor(anchor)
    return _NO_HEADING if is_dead else ""


def _is_in_project(linted: LintedCorpus, document: Document, target: str) -> bool:
    """A project's own item may link to an item of a source, or from the project's root."""
    if not linted.is_own:
        return False
    if os.path.exists(linted.root.parent / os.path.relpath(target, document.path.parent)):
        return True
    parts = _ITEM_PATH.fullmatch(os.path.relpath(target, linted.root).replace(os.sep, "/"))
    if not parts or parts[1] not in _KIND_BY_FOLDER:
        return False
    id = f"{_KIND_BY_FOLDER[parts[1]]}/{parts[2]}"
    return id not in linted.own_ids and linted.has(id)
