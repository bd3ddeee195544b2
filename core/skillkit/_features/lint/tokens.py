"""Tokens that are written out in the settings of an MCP server."""

from collections.abc import Iterator

from skillkit._base.text import find_line
from skillkit._features.lint.findings import LintFinding
from skillkit._features.lint.linted_corpus import LintedCorpus
from skillkit._model.items import ManifestItem
from skillkit._model.mcp import McpServer
from skillkit._model.tokens import literal_tokens


def check(linted: LintedCorpus) -> Iterator[LintFinding]:
    for item in linted.corpus.items:
        if not (isinstance(item, ManifestItem) and isinstance(item.settings, McpServer)):
            continue
        for token in literal_tokens(item.name, item.settings):
            line = find_line(item.path.read_text("utf-8", "replace"), item.name, *token.key) or 1
            message = f"in the MCP server '{item.name}', {token.message}"
            remedy = f"Revoke it if it was ever committed, {token.advice}."
            yield LintFinding(message, str(item.path), line, code="literal-token", remedy=remedy)
