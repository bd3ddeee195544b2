"""Skills that an item preloads or sends the model to, and that the corpus lacks."""

import re
from collections.abc import Iterator

from skillkit._features.lint.documents import Document, ItemDocument
from skillkit._features.lint.findings import LintFinding
from skillkit._features.lint.linted_corpus import LintedCorpus
from skillkit._model.items import Agent

_NAME = r"/?((?:[a-z0-9-]+:)?[a-z][a-z0-9]*(?:-[a-z0-9]+)*)"
_MARKED = rf"(?:`|\*\*`?|\"){_NAME}(?:`?\*\*|`|\")"
_SENT_TO = r"\b(?i:use|using|invoke|load|see|run|call|follow|apply|read|consult|activate|to|with)\s+"
_NAMED = re.compile(
    rf"{_SENT_TO}(?:the\s+)?(?:{_MARKED}\s+skill\b|skill\s+{_MARKED})"
    rf"|(?<!\ba )(?<!\ban )(?<!new )(?=[`*]+[\w:]+-){_MARKED}\s+skill\b"
    # Without markup, only a hyphen tells a name from an adjective, and then not always.
    rf"|\b(?i:use|invoke|load|see)\s+the\s+(?=\w+-)(?![\w-]+-(?:specific|level|related|based|in|\w+ed)\s){_NAME}\s+skill\b"
    rf"|\bSkill\(\"?{_NAME}\"?\)"
)
_CUE = re.compile(r"kill\b")
"""A quick test for the word "skill" or "Skill"."""
_QUOTATION_MARKS = re.compile(r"\n[ \t>]*>")
_MADE_UP = re.compile(r"(?:my|your|some|other|example)-.*|(?:skill-)?name|skill|foo|x")
_REMEDY = "Correct the name, or add the skill."


def check(linted: LintedCorpus, document: ItemDocument) -> Iterator[LintFinding]:
    for name in document.item.skills if isinstance(document.item, Agent) else ():
        if not linted.has(f"skill/{name}") and name not in linted.corpus.references:
            message = f"preloads '{name}', which is no skill of this corpus"
            yield document.finding("unknown-skill", document.line_of("skills", name), message, _REMEDY)
    if document.is_root:  # A skill alone in its repository can only mean skills from elsewhere.
        return
    for text in document.texts():
        if not any(any(_unknown_names(linted, passage)) for passage in _passages(text)):
            continue
        seen = set()
        for paragraph in text.outline.paragraphs:
            for match in _unknown_names(linted, paragraph.text):
                if (name := match[match.lastindex or 0]) not in seen:
                    seen.add(name)
                    message = f"sends the model to '{name}', which is no skill of this corpus"
                    yield text.finding("unknown-skill", paragraph.line_at(match.end()), message, _REMEDY)


def _passages(document: Document) -> Iterator[str]:
    """Each paragraph that may name a skill is within one of these. It takes no parsing."""
    prose = document.skim.prose
    for passage in prose.split("\n\n") if _CUE.search(prose) else ():
        if _CUE.search(passage):
            yield _QUOTATION_MARKS.sub("\n", passage)


def _unknown_names(linted: LintedCorpus, text: str) -> Iterator[re.Match[str]]:
    for match in _NAMED.finditer(text) if _CUE.search(text) else ():
        name = match[match.lastindex or 0]
        if not _MADE_UP.fullmatch(name) and not _exists(linted, name):
            yield match


def _exists(linted: LintedCorpus, name: str) -> bool:
    """Some harnesses offer a command as a skill. `plugin:skill` may say that it comes from elsewhere."""
    plugin, _, bare = name.rpartition(":")
    if plugin and plugin not in linted.plugin_names:
        return True
    return bare in linted.skill_folders or linted.has(f"skill/{bare}") or linted.has(f"command/{bare}")
