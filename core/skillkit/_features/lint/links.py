"""Links that lead nowhere, and files that no link leads to."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from skillkit._features.lint.documents import Document, ItemDocument
from skillkit._features.lint.findings import LintFinding
from skillkit._features.lint.linted_corpus import LintedCorpus
from skillkit._model.kinds import KINDS
from skillkit._read import limits

_NOT_A_FILE = re.compile(r"[A-Za-z][\w+.-]*:|[/~]|.*(?:\{\{|\$)")  # a URL, a site's path, or a placeholder
_ITEM_PATH = re.compile(r"([^/]+)/([^/]+?)(?:\.md|/.*)")
_KIND_BY_FOLDER = {kind.plural: kind.name for kind in KINDS.values() if not kind.settings}


def check(linted: LintedCorpus, document: ItemDocument) -> Iterator[LintFinding]:
    for text in document.texts():
        for link in text.outline.links:
            if cause := _why_dead(linted, text, link.text):
                message = f"the link to '{unquote(link.text)}' is dead: {cause}"
                yield text.finding("dead-link", link.line, message, "Correct the link, or remove it.")
    yield from _unlinked(document)


def _target(document: Document, link: str) -> Path | None:
    if _NOT_A_FILE.match(unquote(link)):
        return None
    name = unquote(re.split("[#?]", link)[0])
    return Path(os.path.normpath(document.path.parent / name)) if name else document.path


def _why_dead(linted: LintedCorpus, document: Document, link: str) -> str:
    if not (target := _target(document, link)):
        return ""
    if not (found := _on_disk(target, document.path.parent)):
        return "" if _is_in_project(linted, document, target) else "there is no such file"
    if str(found) != str(target):
        return f"the name on disk is '{os.path.relpath(found, document.path.parent)}', and letter case counts"
    anchor = unquote(link.partition("#")[2]).lower()
    if not anchor or re.fullmatch(r"l\d+(?:-l\d+)?", anchor) or target.suffix.lower() != ".md":
        return ""
    if target != document.path:
        if not target.is_file() or target.stat().st_size > limits.ITEM_BYTES:
            return ""
        document = Document(target, target.read_bytes())
    is_dead = not document.decoding_problem and anchor not in document.outline.anchors
    return "there is no such heading" if is_dead else ""


def _on_disk(path: Path, known: Path) -> Path | None:
    """`path` in the letter case that it has on disk, so that every file system gives one answer."""
    if known.is_relative_to(path) or path == path.parent:
        return path
    if not (folder := _on_disk(path.parent, known)) or not os.path.isdir(folder):
        return None
    names = [name for name in os.listdir(folder) if name.lower() == path.name.lower()]
    found = folder / (path.name if path.name in names or not names else names[0])
    return found if names and os.path.exists(found) else None


def _is_in_project(linted: LintedCorpus, document: Document, target: Path) -> bool:
    """A project's own item may link to an item of a source, or from the project's root."""
    if not linted.is_own:
        return False
    if os.path.exists(linted.root.parent / os.path.relpath(target, document.path.parent)):
        return True
    parts = _ITEM_PATH.fullmatch(os.path.relpath(target, linted.root).replace(os.sep, "/"))
    if not parts or parts[1] not in _KIND_BY_FOLDER:
        return False
    id = f"{_KIND_BY_FOLDER[parts[1]]}/{parts[2]}"
    return all(own.id != id for own in linted.corpus.items) and linted.has(id)


def _unlinked(skill: ItemDocument) -> Iterator[LintFinding]:
    """Files that SKILL.md does not link directly. A model reads those only in part, if at all."""
    folder = skill.path.parent
    targets = {_target(skill, link.text) for link in skill.outline.links} - {folder, *folder.parents}
    for name in skill.files:
        path, is_page = folder / name, name.lower().endswith(".md")
        mention = re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-]|\.\w)", skill.text)
        # A script is named in the command that runs it, and fonts or fixtures by their folder.
        if path in targets or (not is_page and (mention or not targets.isdisjoint(path.parents))):
            continue
        if mention:
            line = skill.text.count("\n", 0, mention.start()) + 1
            message, remedy = f"{name} is named here, but never linked", f"Write [{path.stem}]({name})."
            yield skill.finding("unlinked-file", line, message, remedy)
        else:
            remedy = "Link it where it is needed, or delete it."
            yield LintFinding(
                "is not linked from SKILL.md", str(path), 1, code="unlinked-file", remedy=remedy
            )
