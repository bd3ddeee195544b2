"""Naming the tokens that would be copied into the harnesses' settings."""

from collections.abc import Iterator

from skillkit._model.artifacts import Note
from skillkit._model.mcp import McpServer
from skillkit._model.tokens import literal_tokens
from skillkit._render.context import RenderContext


def token_notes(context: RenderContext) -> Iterator[Note]:
    for name, server in context.selection.settings(McpServer).items():
        tokens = literal_tokens(name, server)
        if name in context.config.mcp:
            tokens += literal_tokens(name, context.config.mcp[name])
        for token in tokens:
            yield Note(f"{token.message}; {token.advice}", f"mcp/{name}", needs_action=True)
