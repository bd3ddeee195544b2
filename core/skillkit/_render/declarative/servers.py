"""The part for MCP servers."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from skillkit._formats.writing import json_text
from skillkit._model.artifacts import Artifact, Entry, File, Note
from skillkit._model.mcp import McpServer
from skillkit._render.declarative.paths import PathPattern, fill
from skillkit._render.mcp import mcp_fields
from skillkit._render.request import Request


@dataclass(frozen=True)
class Servers:
    """MCP servers, by name under `key`: as entries in a settings file, or as a package's whole JSON file."""

    path: PathPattern
    key: str = "mcpServers"
    _: KW_ONLY
    variable: str | None = None
    """How the harness spells a variable, such as `{env:NAME}`. Without it, as the shell does."""
    stdio: Mapping[str, Any] = field(default_factory=dict)
    """Keys that a server with a `command` gets."""
    http: Mapping[str, Any] = field(default_factory=dict)
    """Keys that a server with a `url` gets. A `type` of `http` gives way to another transport."""
    renamed: Mapping[str, str] = field(default_factory=dict)
    """The native names of `command`, `args`, `env`, `url` and `headers`, where they differ."""
    translate: Callable[[str, McpServer], tuple[dict[str, Any], list[Note]]] | None = None
    """Replaces the translation from tables. A server that gets no fields is left out."""

    def __call__(self, request: Request) -> Iterator[Artifact | Note]:
        servers, notes = self.table(request)
        yield from notes
        path = fill(self.path, request)
        if request.target != "package":
            for name, fields in servers.items():
                yield Entry(path, (self.key, name), fields, carries=[f"mcp/{name}"])
        elif servers:
            yield File(path, json_text({self.key: servers}), carries=[f"mcp/{name}" for name in servers])

    def table(self, request: Request) -> tuple[dict[str, Any], list[Note]]:
        """The native fields of each server, by its name."""
        servers, notes = {}, []
        for name, server in request.mcp.items():
            fields, about_server = (self.translate or self._translate)(name, server)
            notes += about_server
            if fields:
                servers[name] = fields
        return servers, notes

    def _translate(self, name: str, server: McpServer) -> tuple[dict[str, Any], list[Note]]:
        fields, notes = mcp_fields(name, server, self.variable)
        native = {self.renamed.get(key, key): value for key, value in fields.items()}
        fixed = dict(self.http if server.url else self.stdio)
        if fixed.get("type") == "http":
            fixed["type"] = server.transport
        return fixed | native, notes
