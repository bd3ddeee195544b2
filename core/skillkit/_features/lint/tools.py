"""Names of tools that do not exist, in frontmatter and in the text."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from skillkit._base.errors import suggestion
from skillkit._features.lint.documents import Document, ItemDocument
from skillkit._features.lint.findings import ERROR, STYLE, Level, LintFinding
from skillkit._features.lint.keys import proper_spelling
from skillkit._features.lint.linted_corpus import LintedCorpus
from skillkit._features.lint.near_miss import near_miss
from skillkit._model.tools import EVERY_TOOL, parse_tool, split_tools
from skillkit._read.dialects.known_names import UNTRANSLATED_TOOLS

_TOOL_KEYS = ("tools", "disallowedTools", "allowed-tools")
_COMMON_NAMES = (*(tool.name for tool in EVERY_TOOL), "bash", "webfetch", "todowrite", *UNTRANSLATED_TOOLS)
_NAME_OR_CALL = re.compile(r"([A-Za-z][\w-]*)(?:\(.*\))?")
# Other single words that harnesses use, such as `List` and `Task`, are more often types.
_HARNESS_STYLE = re.compile(r"[A-Za-z][a-z]+(?:[A-Z][a-z]+)+|Bash|Read|Write|Edit|Grep|Glob")
_SNAKE_CASE = re.compile(r"mcp__[\w-]+|[a-z][a-z0-9]*(?:_[a-z0-9]+)+")


def check(linted: LintedCorpus, document: ItemDocument) -> Iterator[LintFinding]:
    vocabulary = linted.manifest.lint.tools
    for key in _TOOL_KEYS:
        value = document.value(key)
        entries = split_tools(value) if isinstance(value, str) else value
        if not proper_spelling(document.kind, key) or not isinstance(entries, list | dict):
            continue
        for name in (str(entry).partition("(")[0] for entry in entries):
            if not (name in ("*", "all", "none") or _is_known(name) or _is_in(name, vocabulary or ())):
                guess = suggestion(name.lower(), (tool.name for tool in EVERY_TOOL))
                message = f"'{name}' is no tool that skillkit can translate{guess}"
                remedy = "Use a neutral name, or add this one to `tools` under [lint] in corpus.toml."
                line = document.line_of(key, name)
                yield document.finding("unknown-tool", line, message, remedy, level=_level(name, vocabulary))
    if vocabulary is not None:
        for text in document.texts():
            yield from _outside_vocabulary(text, vocabulary, linted.manifest.lint.not_tools)


def _level(name: str, vocabulary: tuple[str, ...] | None) -> Level | None:
    """A slip gives the item no tool anywhere. One harness's own tool works at least there."""
    if vocabulary is not None:
        return ERROR
    if name in UNTRANSLATED_TOOLS:
        return STYLE
    return ERROR if near_miss(name, _COMMON_NAMES) else None


def _outside_vocabulary(
    document: Document, vocabulary: tuple[str, ...], not_tools: tuple[str, ...]
) -> Iterator[LintFinding]:
    for span in document.outline.code_spans:
        call = _NAME_OR_CALL.fullmatch(span.text)
        if not call or _is_in(call[1], vocabulary + not_tools):
            continue
        name = call[1]
        is_called_one = re.search(rf"`{re.escape(span.text)}`\s+tool\b", document.lines[span.line - 1])
        is_native = _HARNESS_STYLE.fullmatch(name) and _is_known(name)
        if is_called_one or is_native or _SNAKE_CASE.fullmatch(name):
            message = f"`{name}` is not in the corpus's tool vocabulary{suggestion(name, vocabulary)}"
            remedy = "Correct it, or add it to `tools` or `not_tools` under [lint] in corpus.toml."
            yield document.finding("tool-vocabulary", span.line, message, remedy)


def _is_known(name: str) -> bool:
    return parse_tool(name)[0].name != "unknown"


def _is_in(name: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)
