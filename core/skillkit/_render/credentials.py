"""Naming the tokens that would be copied into the harnesses' settings."""

from collections.abc import Iterator

from skillkit._base.paths import CONFIG
from skillkit._model.artifacts import Note
from skillkit._model.credentials import literal_tokens
from skillkit._model.mcp import McpServer
from skillkit._render.context import RenderContext
from skillkit._render.notice import own_file


def token_notes(context: RenderContext) -> Iterator[Note]:
    items = {item.id: item for item in context.selection.items if item.kind == "mcp"}
    for name, server in context.selection.settings(McpServer).items():
        item = items[f"mcp/{name}"]
        place = own_file(item) or f"{item.path.name} of its source"
        tokens = [(place, token) for token in literal_tokens(name, server)]
        if name in context.config.mcp:
            tokens += ((CONFIG, token) for token in literal_tokens(name, context.config.mcp[name]))
        for file, token in tokens:
            yield Note(f"{token.message}; in {file}, {token.advice}", item.id, needs_action=True)
