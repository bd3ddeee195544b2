"""A package in the format Agent Plugins 1.0, for the built-in harness `agents`."""

from collections.abc import Iterator
from ipaddress import ip_address
from urllib.parse import urlsplit

from skillkit import File, McpServer, McpSupport, Note, Request
from skillkit.formats import json_text
from skillkit.translate import mcp_fields, references

_SCHEMAS = "https://agent-plugins.org/schemas/1.0.0"
_TYPES = {"http": "streamable-http", "sse": "sse"}
_KEYS = ("command", "args", "env", "url", "headers")
_RESERVED_VARIABLES = {"PLUGIN_ROOT", "PLUGIN_DATA"}

MCP_SUPPORT = McpSupport(
    transports=_TYPES,
    is_literal=True,
    fills_url=False,
    passes_environment=True,
    package_root="${PLUGIN_ROOT}",
)


def manifest(request: Request) -> Iterator[File]:
    fields = {"$schema": f"{_SCHEMAS}/plugin.schema.json", **request.package.manifest}
    yield File(f"{request.folder}/plugin.json", json_text(fields))


def servers(request: Request) -> Iterator[File | Note]:
    entries = {}
    for name, server in request.mcp.items():
        if obstacle := _obstacle(server):
            yield Note(f"not delivered: {obstacle}", f"mcp/{name}")
            continue
        fields, _ = mcp_fields(name, server)
        for key in sorted(fields.keys() - _KEYS):  # any other key would make the entry invalid
            del fields[key]
            yield Note(f"`{key}` has no equivalent", f"mcp/{name}")
        entries[name] = {"type": _TYPES[server.transport] if server.url else "stdio", **fields}
    if entries:
        text = json_text({"$schema": f"{_SCHEMAS}/mcp.schema.json", "mcpServers": entries})
        yield File(f"{request.folder}/mcp.json", text, carries=[f"mcp/{name}" for name in entries])


def _obstacle(server: McpServer) -> str:
    """Why the specification has no valid entry for this server, if so."""
    if reserved := _RESERVED_VARIABLES.intersection(server.env):
        return f"only the client may set {min(reserved)}"
    if any(references("\n".join([server.url, *server.headers.values()]))):
        return "the format has no variables in a URL or a header"
    if server.url and not _is_allowed(server.url):
        return "the format takes only an HTTPS or loopback URL, without credentials or a fragment"
    return ""


def _is_allowed(url: str) -> bool:
    try:
        parts = urlsplit(url)
        if "@" in parts.netloc or parts.fragment or not parts.hostname:
            return False
        if parts.scheme == "http":
            return parts.hostname == "localhost" or ip_address(parts.hostname).is_loopback
    except ValueError:
        return False
    return parts.scheme == "https"
