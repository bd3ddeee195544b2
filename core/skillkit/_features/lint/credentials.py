"""Tokens that are written out in the settings of an MCP server."""

from collections.abc import Iterator

from skillkit._features.lint.findings import LintFinding
from skillkit._features.lint.linted_corpus import LintedCorpus
from skillkit._model.credentials import literal_tokens
from skillkit._model.items import ManifestItem
from skillkit._model.mcp import McpServer


def check(linted: LintedCorpus) -> Iterator[LintFinding]:
    for item in linted.corpus.items:
        if not (isinstance(item, ManifestItem) and isinstance(item.settings, McpServer)):
            continue
        for token in literal_tokens(item.name, item.settings):
            message = f"in the MCP server '{item.name}', {token.message}"
            remedy = f"Revoke it if it was ever committed, {token.advice}."
            yield linted.in_file(item.path, "literal-token", [item.name, *token.key], message, remedy)
