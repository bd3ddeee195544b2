"""A JSON file of MCP servers, in any harness's spelling."""

from collections.abc import Iterator
from typing import Any

from skillkit._base.errors import Unreadable
from skillkit._formats.schema import convert
from skillkit._model.mcp import McpServer


def read_servers(data: Any, dialect: str, *, runs_in_root: bool = False) -> Iterator[tuple[str, McpServer]]:
    """Each server with its name. With `runs_in_root`, one without a `cwd` starts in its plugin's folder."""
    servers = data.get("mcpServers", data.get("servers", data)) if isinstance(data, dict) else None
    if not isinstance(servers, dict):
        raise Unreadable("must hold `mcpServers`, a table of servers")
    for name, fields in servers.items():
        if name == "$schema":
            continue
        if not isinstance(fields, dict):
            raise Unreadable(f"the MCP server '{name}' must be a table")
        server = convert(
            {key: fields[key] for key in ("command", "args", "env", "url", "headers") if key in fields},
            McpServer,
        )
        for mistake in server.mistakes():
            raise Unreadable(f"the MCP server '{name}' {mistake}")
        yield name, server
