"""Moving the MCP servers in the harnesses' own settings into the project's corpus."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from skillkit._base.errors import Unreadable
from skillkit._model.artifacts import LEFT_IN_PLACE, Entry, Note
from skillkit._model.items import ManifestItem
from skillkit._model.mcp import McpServer
from skillkit._project.adoption.drafts import Drafts
from skillkit._project.adoption.own_manifest import OWN_MANIFEST, OwnManifest
from skillkit._project.adoption.trial import trial_render
from skillkit._read.dialects import settings
from skillkit._read.dialects.mcp import read_servers, with_variant
from skillkit._read.names import server_name


@dataclass(frozen=True)
class _Written:
    """A server's entry in one harness's settings."""

    harness: str
    path: str
    key: str
    fields: Any


def adopt_servers(drafts: Drafts, manifest: OwnManifest) -> list[Note]:
    """A server moves only if each harness that has it would get the same entry back."""
    notes: list[Note] = []
    for name, entries in _written_servers(drafts).items():
        try:
            server = _joined(drafts, name, entries)
            if manifest.has_another(name, server):
                raise Unreadable(f"{OWN_MANIFEST} has another of that name")
            _check_round_trip(drafts, name, server, entries)
        except Unreadable as error:
            message = f"{LEFT_IN_PLACE}: the MCP server '{name}', since {error}"
            notes += (Note(message, entry.path) for entry in entries)
            continue
        manifest.add_server(name, server, *(entry.path for entry in entries))
        for path, key in dict.fromkeys((entry.path, entry.key) for entry in entries):
            drafts.take_out(path, (key, name))
            drafts.drop_if_empty(path, key)
    return notes


def _written_servers(drafts: Drafts) -> dict[str, list[_Written]]:
    chosen, user_files = {plugin.name for plugin in drafts.plugins}, drafts.user_files()
    found = defaultdict(list)
    for harness, path, key in settings.SERVER_FILES:
        servers = drafts.value(path, key) if harness in chosen else None
        for name, fields in servers.items() if isinstance(servers, dict) else ():
            if not (user_files.manages(path, key, name) or name.startswith(("$", "//"))):
                found[name].append(_Written(harness, path, key, fields))
    return found


def _joined(drafts: Drafts, name: str, entries: list[_Written]) -> McpServer:
    """The first entry's server, with overrides for each harness whose own entry differs."""
    if any(drafts.is_ignored(entry.path) for entry in entries):
        raise Unreadable("git ignores a file that has it")
    if server_name(name) != name:
        raise Unreadable("a corpus cannot hold that name")
    server = _read(name, entries[0].harness, entries[0].fields)
    for entry in entries[1:]:
        server = with_variant(server, entry.harness, _read(name, entry.harness, entry.fields))
    return server


def _read(name: str, harness: str, fields: Any) -> McpServer:
    try:
        ((_, server),) = read_servers(
            {"servers": {name: settings.in_common_spelling(fields, harness)}}, harness
        )
    except Unreadable as error:
        raise Unreadable(str(error).replace(f"the MCP server '{name}'", "it")) from None
    if not server.enabled:
        raise Unreadable("it is switched off")
    return server


def _check_round_trip(drafts: Drafts, name: str, server: McpServer, entries: list[_Written]) -> None:
    item = ManifestItem(kind="mcp", name=name, path=drafts.project.root / OWN_MANIFEST, settings=server)
    rendered = [a for _, a in trial_render(drafts, [item]) if isinstance(a, Entry) and item.id in a.carries]
    for entry in entries:
        its_files = [path for harness, path, _ in settings.SERVER_FILES if harness == entry.harness]
        gets = [_read(name, entry.harness, new.value) for new in rendered if new.path in its_files]
        if gets != [_read(name, entry.harness, entry.fields)]:
            raise Unreadable(f"{entry.harness} would start it differently")
