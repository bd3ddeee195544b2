"""MCP servers in Pi's terms."""

from typing import Any

from skillkit import McpServer, McpSupport, Note
from skillkit.translate import mcp_fields, references

SUPPORT = McpSupport(
    keys={
        "cwd": "cwd",
        "oauth.client_id": "oauth.clientId",
        "oauth.client_secret": "oauth.clientSecret",
        "oauth.scope": "oauth.scope",
        "oauth.callback_port": "oauth.callbackPort",
        "oauth.callback_url": "oauth.callbackUrl",
        "oauth.metadata_url": "oauth.authServerMetadataUrl",
    },
    fills_defaults=False,
    fills_command=False,
    fills_url=False,
    passes_environment=True,
    package_root="${SKILLKIT_PACKAGE}",  # which corpus.js fills in
)


def server(name: str, settings: McpServer) -> tuple[dict[str, Any], list[Note]]:
    """Pi fills in variables, and so needs escapes, only in `env`, `headers` and a client's secret."""
    escaped, notes = mcp_fields(name, settings, "${NAME}", literal=_escape)
    fields, _ = mcp_fields(name, settings, "${NAME}")
    fields |= {key: escaped[key] for key in ("env", "headers") if key in escaped}
    if settings.oauth.client_secret and isinstance(fields.get("oauth"), dict):
        fields["oauth"]["clientSecret"] = escaped["oauth"]["clientSecret"]
    if any(references(settings.url + settings.oauth.client_id)):
        notes.append(Note("variables are filled in only in `env` and `headers`", f"mcp/{name}"))
    return {**fields, "exposure": fields.get("exposure", "direct")}, notes


def _escape(text: str) -> str:
    """Pi would expand `$NAME`, and run a value that starts with `!`."""
    return text.replace("$", "$$").replace("!", "$!")
