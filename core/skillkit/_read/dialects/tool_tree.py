"""What another tool's source tree holds, such as `.rulesync`. Each tool's reader fills one in."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from skillkit._base.disk import disk
from skillkit._base.errors import Unreadable
from skillkit._formats.editors import jsonc_tree
from skillkit._formats.writing import markdown
from skillkit._model.items import Kind
from skillkit._model.keys import MARKDOWN_KINDS
from skillkit._model.mcp import McpServer
from skillkit._model.permissions import Decision
from skillkit._model.plugin_hook import PluginHook
from skillkit._read import frontmatter
from skillkit._read.dialects import BUILT_IN_READERS
from skillkit._read.dialects.mcp import read_servers, with_variant
from skillkit._read.folder import Folder
from skillkit._read.frontmatter import Page
from skillkit._read.hidden import refuse_hidden


class NotDelivered(Exception):
    """A file is valid, but is not to be delivered. The message is the reason."""


@dataclass(frozen=True)
class TreeFile:
    """A skill, a rule, an agent or a command."""

    kind: Kind
    path: Path
    name: str
    text: str
    """As a corpus would hold it."""
    is_translated: bool
    remarks: tuple[str, ...]


@dataclass(frozen=True)
class TreeServer:
    path: Path
    server: McpServer
    remarks: tuple[str, ...]


@dataclass(frozen=True)
class TreeHook:
    path: Path
    dialect: str
    hook: PluginHook
    """Its command names a file of the tree as the tree's `root` sees it."""


Translation = Callable[[Page], Iterable[str] | None]
"""Changes a page into a corpus's, and returns remarks. May raise `NotDelivered`."""


@dataclass(eq=False)
class ToolTree:
    source: Folder
    tool: str
    name: str
    """The start of its hooks' names."""
    root: Path
    """The project or the package that it belongs to."""
    folders: list[Path]
    """All that lies in these is the tool's, and no other reader looks there."""
    dialect: str = ""
    """The harness whose format its rules, agents and commands are in, if any."""
    copied_kinds: tuple[Kind, ...] = MARKDOWN_KINDS
    """The kinds that the tool writes into the harnesses' folders, one file for each item."""
    is_package: bool = False
    """It has a manifest that publishes it."""
    files: list[TreeFile] = field(default_factory=list)
    servers: dict[str, TreeServer] = field(default_factory=dict)
    hooks: list[TreeHook] = field(default_factory=list)
    permissions: dict[Path, list[tuple[Decision, str]]] = field(default_factory=dict)
    """The entries for `[permissions]`, by their file."""
    settings_files: list[Path] = field(default_factory=list)
    """They hold more than items, so `adopt` leaves them in place."""
    rule_texts: list[str] = field(default_factory=list)
    """As the tool joins them into instruction files."""
    hook_copies: list[Path] = field(default_factory=list)
    """The files that the tool generated only to run its hooks."""
    dependencies: list[Path] = field(default_factory=list)
    """The files and folders that the tool brought in from other packages."""

    def markdown_in(self, base: Path) -> Iterator[tuple[Path, str]]:
        """Each Markdown file under `base`, with a name that is made of its path."""
        for path in self.files_in(base):
            if path.suffix.lower() == ".md":
                yield path, "-".join(path.relative_to(base).with_suffix("").parts)

    def skills_in(self, base: Path) -> Iterator[Path]:
        """Each SKILL.md under `base` that is not part of another skill."""
        paths = [path for path in self.files_in(base) if path.name.lower() == "skill.md"]
        folders = {path.parent for path in paths}
        return (path for path in paths if folders.isdisjoint(path.parent.parents))

    def files_in(self, base: Path) -> list[Path]:
        if disk.is_dir(base) and self.source.check_inside(base) and self.source.exists(base):
            return list(self.source.files(base))
        return []

    def first_of(self, base: Path, *names: str) -> Path | None:
        """The first of these files that is there. The tool does not read the others."""
        paths = [base / name for name in names if self.source.exists(base / name)]
        for path in paths[1:]:
            self.source.leave_out(path, f"{self.tool} reads {paths[0].name} in its place")
        return paths[0] if paths else None

    def add_file(self, kind: Kind, path: Path, name: str, translate: Translation | None = None) -> None:
        with self.source.reporting(path):
            text = self.source.read_text(path)
            refuse_hidden(text)
            page = frontmatter.parse(text)
            written = (dict(page.fields), page.body)
            try:
                remarks = tuple(translate(page) or ()) if translate else ()
            except NotDelivered as reason:
                self.source.leave_out(path, str(reason))
                return
            if is_translated := (page.fields, page.body) != written:
                text = markdown(page.fields, page.body)
            self.files.append(TreeFile(kind, path, name, text, is_translated, remarks))

    def add_server(self, path: Path, name: str, fields: Any) -> None:
        """A server for every harness. It is read in no dialect, so its unknown keys end up under no name."""
        if server := self._server(path, name, fields, ""):
            unknown = server.overrides.get("", {})
            overrides = {harness: keys for harness, keys in server.overrides.items() if harness}
            remarks = tuple(f"`{key}` has no equivalent" for key in unknown)
            self.servers[name] = TreeServer(path, replace(server, overrides=overrides), remarks)

    def add_server_for(self, harness: str, path: Path, name: str, fields: Any) -> None:
        """What one harness gets in place of the server of that name. With None, it gets none."""
        variant = None if fields is None else self._server(path, name, fields, harness)
        found = self.servers.get(name)
        if variant and not found:
            self.servers[name] = TreeServer(path, variant, ())
            self.limit_server_to({harness}, name)
        elif variant and found:
            overrides = {key: value for key, value in found.server.overrides.items() if key != harness}
            server = with_variant(replace(found.server, overrides=overrides), harness, variant)
            self.servers[name] = replace(found, server=server)
        elif found:
            self.limit_server_to(BUILT_IN_READERS.keys() - {harness}, name)

    def limit_server_to(self, harnesses: Collection[str], name: str) -> None:
        found = self.servers[name]
        off = {other: {"enabled": False} for other in BUILT_IN_READERS if other not in harnesses}
        self.servers[name] = replace(
            found, server=replace(found.server, overrides=found.server.overrides | off)
        )

    def _server(self, path: Path, name: str, fields: Any, dialect: str) -> McpServer | None:
        with self.source.reporting(path):
            for _, server in read_servers({"mcpServers": {name: fields}}, dialect):
                if server.enabled:
                    return server
                self.source.leave_out(path, f"the MCP server '{name}' is switched off")
        return None

    def read_json(self, path: Path) -> dict[str, Any]:
        """It may have comments."""
        node = jsonc_tree.parse(self.source.read_text(path))
        data = table(node.value if node else None, "the file")
        refuse_hidden(json.dumps(data, ensure_ascii=False))
        return data

    def leave_out_settings(self, path: Path, keys: Iterable[str]) -> None:
        if named := ", ".join(f"`{key}`" for key in keys if key != "$schema"):
            self.source.leave_out(path, f"settings that only {self.tool} uses: {named}")


def table(value: Any, what: str) -> dict[str, Any]:
    """`value`, which must be a table if it is there at all."""
    if not isinstance(value, dict | None):
        raise Unreadable(f"{what} must be a table")
    return value or {}


def listed(value: Any, what: str) -> list[Any]:
    if not isinstance(value, list | None):
        raise Unreadable(f"{what} must be a list")
    return value or []


def tree_folder(source: Folder, name: str) -> Path | None:
    """The tool's folder in a source's root. A source may also be that very folder."""
    base = source.root if source.root.name == name else source.root / name
    return base if disk.is_dir(base) and source.exists(base) else None
