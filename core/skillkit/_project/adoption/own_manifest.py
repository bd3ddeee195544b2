"""Adding MCP servers to the project's corpus.toml."""

from typing import Any

from skillkit._base.errors import NOTHING_WRITTEN, SkillkitError, Unreadable
from skillkit._base.paths import MANIFEST, OWN
from skillkit._disk.documents import open_editor
from skillkit._disk.tree import Content, Tree
from skillkit._formats.editors.base import MISSING, Address
from skillkit._formats.schema import to_data
from skillkit._formats.writing import toml_text
from skillkit._model.mcp import McpServer

OWN_MANIFEST = f"{OWN}/{MANIFEST}"


class OwnManifest:
    def __init__(self, tree: Tree) -> None:
        self._found = tree.read(tree.follow(OWN_MANIFEST))
        self.servers: dict[str, Any] = {}
        """The settings of those that are new."""
        self.origins: list[str] = []

    def has_another(self, name: str, server: McpServer) -> bool:
        return self._settings(name) not in (MISSING, to_data(server, defaults=False))

    def add(self, name: str, server: McpServer, *origins: str) -> None:
        """What the manifest already has under that name stays as it is."""
        if self._settings(name) is MISSING:
            self.servers[name] = to_data(server, defaults=False)
            self.origins = list(dict.fromkeys([*self.origins, *origins]))

    def new_tables(self) -> str:
        return toml_text({"mcp": self.servers}) if self.servers else ""

    def files(self) -> dict[str, Content]:
        if not self.servers:
            return {}
        editor = open_editor(OWN_MANIFEST, self._found)
        for name, settings in self.servers.items():
            editor.put(Address(("mcp", name)), settings)
        return {OWN_MANIFEST: Content("file", editor.encode())}

    def _settings(self, name: str) -> Any:
        if name in self.servers:
            return self.servers[name]
        try:
            return open_editor(OWN_MANIFEST, self._found).get(Address(("mcp", name)))
        except Unreadable as error:
            raise SkillkitError(error.at(OWN_MANIFEST), remedy=NOTHING_WRITTEN) from None
