"""Globs that cannot match what their author meant."""

import re
from collections.abc import Iterator

from skillkit._base.errors import Unreadable
from skillkit._features.lint.documents import ItemDocument
from skillkit._features.lint.findings import LintFinding
from skillkit._features.lint.linted_corpus import LintedCorpus
from skillkit._model.keys import GLOB_KEYS
from skillkit._read.globs import parse_globs, split_outside_brackets
from skillkit._read.manifest import tables

_MISTAKES = {
    r"^\^|\$$|\\\.|\.\*\.[^*]*\$|\|": ("is a regular expression", "Write a glob, such as `**/*.{js,ts}`."),
    r"^!?(?:[A-Za-z]:[\\/]|~/)|(?:^|/)\.\.(?:/|$)": (
        "leads out of the project",
        "Start it at the project's root.",
    ),
    r"\\[\w*]": ("has a backslash, which harnesses read as an escape", "Separate folders with `/`."),
    r"\*\S*\s+\S*\*": ("is several globs with spaces between them", "Separate them with commas."),
    r"[^/{,!]\*\*|\*\*[^/},]": (
        "has `**` inside a name, where it crosses no folders",
        "Give `**` a segment of its own, as in `**/*.py`.",
    ),
}


def check(linted: LintedCorpus, document: ItemDocument) -> Iterator[LintFinding]:
    values = [(key, document.value(key), ",\n") for key in GLOB_KEYS if document.kind in ("rule", "skill")]
    if document.kind == "skill" and isinstance(metadata := document.value("metadata"), dict):
        values += [("metadata", v, ", \t\n") for k, v in metadata.items() if k.lower().endswith("hint-paths")]
    for key, value, separators in values:
        try:
            parse_globs(value, separators)
        except Unreadable as error:
            yield document.finding("bad-glob", document.line_of(key), str(error), "Write a list of globs.")
            continue
        entries = [value] if isinstance(value, str) else value or []
        for glob in (glob for entry in entries for glob in split_outside_brackets(entry, separators)):
            if mistake := _mistake(glob):
                yield document.finding("bad-glob", document.line_of(key, glob), *mistake)


def check_manifest(linted: LintedCorpus) -> Iterator[LintFinding]:
    for _, name, table in tables(linted.manifest):
        for glob in getattr(table, table.glob_field, ()):
            if mistake := _mistake(glob.removeprefix("**/")):  # The reader puts that before a bare name.
                yield linted.in_manifest("bad-glob", [f'"{name}"', glob.removeprefix("**/")], *mistake)


def _mistake(glob: str) -> tuple[str, str] | None:
    bare = re.sub(r"\\[\[\]{}]|\[[!^]?\]?[^\]/]*\]", "x", glob)
    if "[" in bare or bare.count("{") != bare.count("}"):
        return f"the glob '{glob}' has a bracket without its partner", "Close the bracket."
    tight = re.sub(r"\s*,\s*", ",", bare)
    for pattern, (cause, remedy) in _MISTAKES.items():
        if re.search(pattern, tight):
            return f"the glob '{glob}' {cause}", remedy
    return None
