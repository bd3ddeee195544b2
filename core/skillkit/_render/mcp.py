"""MCP servers in a harness's spelling."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from skillkit._model.artifacts import Note
from skillkit._model.mcp import McpServer
from skillkit._render.request import Request

_REFERENCE = re.compile(r"\$\{(?:env:)?(?P<name>[A-Za-z_]\w*)(?::-(?P<default>[^}]*))?\}")


def references(text: str) -> Iterator[tuple[str, str | None]]:
    """Each `${NAME}` or `${NAME:-default}` in `text`, as its name and default."""
    return ((match["name"], match["default"]) for match in _REFERENCE.finditer(text))


def mcp_fields(
    name: str, server: McpServer, spelling: str | None = None, *, literal: Callable[[str], str] = str
) -> tuple[dict[str, Any], list[Note]]:
    """A server's non-empty fields, with references spelt like `{env:NAME}`; `None` keeps shell syntax.

    `literal` escapes the text between references. A reference is never resolved.
    """
    lost: list[str] = []

    def text(value: str) -> str:
        pieces, at = [], 0
        for match in _REFERENCE.finditer(value):
            if spelling and match["default"]:
                lost.append(match["name"])
            spelt = spelling.replace("NAME", match["name"]) if spelling else match[0].replace("${env:", "${")
            pieces += [literal(value[at : match.start()]), spelt]
            at = match.end()
        return "".join(pieces) + literal(value[at:])

    fields = {
        "command": text(server.command),
        "args": [text(argument) for argument in server.args],
        "env": {key: text(value) for key, value in server.env.items()},
        "url": text(server.url),
        "headers": {key: text(value) for key, value in server.headers.items()},
    }
    notes = [Note(f"${variable} cannot have a default", f"mcp/{name}") for variable in lost]
    return {key: value for key, value in fields.items() if value}, notes


def typed_mcp_servers(request: Request) -> dict[str, dict[str, Any]]:
    """The `mcpServers` table of a `.mcp.json`, in which references keep the shell's spelling."""
    return {
        name: {"type": "http" if server.url else "stdio", **mcp_fields(name, server)[0]}
        for name, server in request.mcp.items()
    }
