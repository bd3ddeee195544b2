"""MCP servers in Pi's terms."""

from typing import Any

from skillkit import McpServer, Note
from skillkit.translate import mcp_fields, references


def server(name: str, settings: McpServer) -> tuple[dict[str, Any], list[Note]]:
    fields, notes = mcp_fields(name, settings, "${NAME}", literal=_escape)
    plain, _ = mcp_fields(name, settings, "${NAME}")
    fields |= {key: plain[key] for key in ("command", "args", "url") if key in plain}
    if any(any(references(text)) for text in (settings.command, settings.url, *settings.args)):
        notes.append(Note("variables are filled in only in `env` and `headers`", f"mcp/{name}"))
    return fields | {"exposure": "direct"}, notes


def _escape(text: str) -> str:
    """Pi would expand `$NAME`, and run a value that starts with `!`."""
    return text.replace("$", "$$").replace("!", "$!")
