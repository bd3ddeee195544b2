"""Frontmatter keys that are unknown, misspelt or not portable."""

from collections.abc import Iterator
from difflib import get_close_matches

from skillkit._base.errors import suggestion
from skillkit._features.lint.documents import ItemDocument
from skillkit._features.lint.findings import STYLE_ADVICE, WARNING_OR_SPEC, LintFinding
from skillkit._features.lint.linted_corpus import LintedCorpus
from skillkit._model.items import Kind
from skillkit._model.keys import KEYS, PORTABLE_KEYS, find_key, fold
from skillkit._plugins.registry import harness_extras


def proper_spelling(kind: Kind, spelling: str) -> str | None:
    key = find_key(spelling)
    return key.name if key and kind in key.kinds else None


def check(linted: LintedCorpus, document: ItemDocument) -> Iterator[LintFinding]:
    yield from _skill_keys(document) if document.kind == "skill" else _other_keys(document)
    overrides = document.item.overrides if document.item else {}
    known = {*linted.plugins.loaded, *harness_extras()} if overrides else set()
    for name in overrides.keys() - known:
        message = f"'{name}' under `harnesses` is no harness{suggestion(name, known)}"
        line = document.line_of("harnesses", name)
        yield document.finding("unknown-key", line, message, "Correct the name, or install its plugin.")


def _skill_keys(document: ItemDocument) -> Iterator[LintFinding]:
    for key, line in document.page.lines.items():
        known = proper_spelling("skill", key)
        if fold(key) in ("paths", "globs"):
            effect = "makes some harnesses hide the skill until a matching file is touched"
            message = f"`{key}` {effect if fold(key) == 'paths' else 'has no effect in a skill'}"
            remedy = "Put the globs in `metadata`, as `hint-paths`."
            yield document.finding("skill-paths", line, message, remedy)
        elif not known:
            guess = _did_you_mean("skill", key)
            remedy = guess or "Move it under `metadata`, or under its harness in `harnesses`."
            level = WARNING_OR_SPEC if guess else None
            yield document.finding("skill-key", line, f"`{key}` is not a portable key", remedy, level=level)
        elif known not in PORTABLE_KEYS:
            message = f"skillkit translates `{known}`, but the Agent Skills validator rejects it"
            remedy = "If the skill is only ever installed by skillkit, ignore this code in corpus.toml."
            yield document.finding("skill-extension", line, message, remedy)


def _other_keys(document: ItemDocument) -> Iterator[LintFinding]:
    """An agent or a command may have any harness's own keys, so there only a near miss is reported."""
    for key, line in document.page.lines.items():
        if not proper_spelling(document.kind, key):
            guess = _did_you_mean(document.kind, key)
            if guess or document.kind == "rule":
                message = f"`{key}` means nothing to skillkit in this {document.kind}"
                remedy = guess or "Remove it, or move it under its harness in `harnesses`."
                yield document.finding(
                    "unknown-key", line, message, remedy, level=None if guess else STYLE_ADVICE
                )


def _did_you_mean(kind: Kind, key: str) -> str:
    close = get_close_matches(key, [known.name for known in KEYS if kind in known.kinds], n=1, cutoff=0.8)
    return f"Did you mean `{close[0]}`?" if close else ""
