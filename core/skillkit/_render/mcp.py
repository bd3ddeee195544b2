"""MCP servers in a harness's spelling."""

from collections.abc import Callable, Iterator
from typing import Any

from skillkit._base.text import map_text
from skillkit._model.artifacts import Note
from skillkit._model.mcp import REFERENCE, FittedServer, McpServer
from skillkit._render.request import Request


def references(text: str) -> Iterator[tuple[str, str | None]]:
    """Each `${NAME}` or `${NAME:-default}` in `text`, as its name and default."""
    return ((match["name"], match["default"]) for match in REFERENCE.finditer(text))


def mcp_fields(
    name: str, server: McpServer, spelling: str | None = None, *, literal: Callable[[str], str] = str
) -> tuple[dict[str, Any], list[Note]]:
    """A server's non-empty fields, with references spelt like `{env:NAME}`; `None` keeps shell syntax.

    `literal` escapes the text between references. A reference is never resolved. A server from `request.mcp`
    also has the harness's own keys, from its overrides and from `McpSupport.keys`.
    """
    fitted = server if isinstance(server, FittedServer) else FittedServer()
    lost: list[str] = []

    def text(value: str) -> str:
        pieces, at = [], 0
        for match in REFERENCE.finditer(value):
            if not spelling or match["name"] in fitted.own_variables:
                spelt = match[0].replace("${env:", "${")
            else:
                spelt = spelling.replace("NAME", match["name"])
                if match["default"]:
                    lost.append(match["name"])
            pieces += [literal(value[at : match.start()]), spelt]
            at = match.end()
        return "".join(pieces) + literal(value[at:])

    common = {
        "command": text(server.command),
        "args": [text(argument) for argument in server.args],
        "env": {key: text(value) for key, value in server.env.items()},
        "url": text(server.url),
        "headers": {key: text(value) for key, value in server.headers.items()},
    }
    fields = {key: value for key, value in common.items() if value} | map_text(fitted.native, text)
    return fields, [Note(f"${variable} cannot have a default", f"mcp/{name}") for variable in lost]


def typed_mcp_servers(request: Request) -> dict[str, dict[str, Any]]:
    """The `mcpServers` table of a `.mcp.json`, in which references keep the shell's spelling."""
    return {
        name: {"type": server.transport if server.url else "stdio", **mcp_fields(name, server)[0]}
        for name, server in request.mcp.items()
    }
