"""MCP servers in OpenCode's terms."""

import re
from typing import Any

from skillkit import McpServer, McpSupport, Note
from skillkit.translate import mcp_fields

SUPPORT = McpSupport(
    transports=["http", "sse"],  # It tries one and then the other.
    keys={
        "cwd": "cwd",
        "oauth.client_id": "oauth.clientId",
        "oauth.client_secret": "oauth.clientSecret",
        "oauth.scope": "oauth.scope",
        "oauth.callback_port": "oauth.callbackPort",
        "oauth.callback_url": "oauth.redirectUri",
    },
    fills_defaults=False,
    passes_environment=True,
    package_root="${SKILLKIT_PACKAGE}",  # which package.js fills in
)
# OpenCode has no escapes. So text that it would expand is split by something that expands, later, to nothing.
EMPTY_FILE = "skillkit.empty"
_NOTHING_IN_CONFIG = f"{{file:{EMPTY_FILE}}}"


def server(name: str, settings: McpServer) -> tuple[dict[str, Any], list[Note]]:
    fields, notes = mcp_fields(name, settings, "{env:NAME}", literal=_escape)
    if settings.url:
        return {"type": "remote", **fields}, notes
    command = [fields.pop("command"), *fields.pop("args", ())]
    environment = {"environment": fields.pop("env")} if settings.env else {}
    return {"type": "local", "command": command, **environment, **fields}, notes


def needs_empty_file(fields: dict[str, Any]) -> bool:
    return _NOTHING_IN_CONFIG in repr(fields)


def _escape(text: str) -> str:
    return re.sub(r"\{(?=env:|file:)", "{" + _NOTHING_IN_CONFIG, text)
