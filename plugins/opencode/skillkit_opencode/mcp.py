"""MCP servers in OpenCode's terms."""

import re
from typing import Any

from skillkit import McpServer, Note
from skillkit.translate import mcp_fields

# OpenCode has no escapes. So text that it would expand is split by something that expands, later, to nothing.
EMPTY_FILE = "skillkit.empty"
_NOTHING_IN_CONFIG = f"{{file:{EMPTY_FILE}}}"


def server(name: str, settings: McpServer) -> tuple[dict[str, Any], list[Note]]:
    fields, notes = mcp_fields(name, settings, "{env:NAME}", literal=_escape)
    if settings.url:
        return {"type": "remote", **fields}, notes
    environment = {"environment": fields["env"]} if settings.env else {}
    return {"type": "local", "command": [fields["command"], *fields.get("args", ())], **environment}, notes


def needs_empty_file(fields: dict[str, Any]) -> bool:
    return _NOTHING_IN_CONFIG in repr(fields)


def _escape(text: str) -> str:
    return re.sub(r"\{(?=env:|file:)", "{" + _NOTHING_IN_CONFIG, text)
