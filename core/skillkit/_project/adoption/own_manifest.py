"""Adding MCP servers and permissions to the project's corpus.toml."""

from typing import Any

from skillkit._base.errors import NOTHING_WRITTEN, Problem, SkillkitError, Unreadable
from skillkit._base.paths import MANIFEST, OWN
from skillkit._disk.documents import open_editor
from skillkit._disk.tree import Content, Tree
from skillkit._formats.editors.base import MISSING, Address
from skillkit._formats.schema import convert, to_data
from skillkit._formats.writing import toml_text
from skillkit._model.mcp import McpServer
from skillkit._model.permissions import Decision, Permissions

OWN_MANIFEST = f"{OWN}/{MANIFEST}"


class OwnManifest:
    def __init__(self, tree: Tree) -> None:
        self._found = tree.read(tree.follow(OWN_MANIFEST))
        self.servers: dict[str, Any] = {}
        """The settings of each server that the manifest gains."""
        self._permissions: list[tuple[Decision, str]] = []
        self.origins: list[str] = []

    def has_another(self, name: str, server: McpServer) -> bool:
        """Whether a different server already has this name."""
        return self._settings(name) not in (MISSING, to_data(server, defaults=False))

    def add_server(self, name: str, server: McpServer, *origins: str) -> None:
        """What the manifest already has under that name stays as it is."""
        if self._settings(name) is MISSING:
            self.servers[name] = to_data(server, defaults=False)
            self.origins = list(dict.fromkeys([*self.origins, *origins]))

    def add_permission(self, decision: Decision, entry: str, origin: str) -> None:
        self._permissions.append((decision, entry))
        self.origins = list(dict.fromkeys([*self.origins, origin]))

    def new_tables(self) -> str:
        tables = {"mcp": self.servers, "permissions": self._all_permissions()}
        return toml_text({name: table for name, table in tables.items() if table}) if self.origins else ""

    def files(self) -> dict[str, Content]:
        if not self.origins:
            return {}
        editor = open_editor(OWN_MANIFEST, self._found)
        for name, settings in self.servers.items():
            editor.put(Address(("mcp", name)), settings)
        for key, value in self._all_permissions().items():
            if editor.get(Address(("permissions", key))) != value:
                editor.put(Address(("permissions", key)), value)
        return {OWN_MANIFEST: Content("file", editor.encode())}

    def _all_permissions(self) -> dict[str, Any]:
        """The table with what it had and what it gains; empty if it gains nothing."""
        if not self._permissions:
            return {}
        try:
            table = open_editor(OWN_MANIFEST, self._found).get(Address(("permissions",)))
            present = convert({} if table is MISSING else table, Permissions)
        except Unreadable as error:
            raise SkillkitError(error.at(OWN_MANIFEST), remedy=NOTHING_WRITTEN) from None
        if not present.enabled:
            problem = Problem("switches [permissions] off, so adopted ones would be lost", OWN_MANIFEST)
            raise SkillkitError(problem, remedy=NOTHING_WRITTEN)
        return dict(to_data(present.with_entries(self._permissions), defaults=False))

    def _settings(self, name: str) -> Any:
        if name in self.servers:
            return self.servers[name]
        try:
            return open_editor(OWN_MANIFEST, self._found).get(Address(("mcp", name)))
        except Unreadable as error:
            raise SkillkitError(error.at(OWN_MANIFEST), remedy=NOTHING_WRITTEN) from None
