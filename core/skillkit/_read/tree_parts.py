"""The hooks and MCP servers of other tools' trees as items, with the scripts that they name."""

import posixpath
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from skillkit._base.disk import disk
from skillkit._model.items import Attachment, BaseItem, ManifestItem, SourcePlugin
from skillkit._model.mcp import McpServer
from skillkit._model.permissions import Permissions
from skillkit._model.plugin_hook import PluginHook
from skillkit._model.settings import Settings
from skillkit._read.dialects.plugin_layouts import PROJECT_VARIABLES, ROOT_VARIABLES
from skillkit._read.dialects.tool_tree import ToolTree
from skillkit._read.dialects.tree_hooks import SCRIPT_KEYS
from skillkit._read.discover import Candidate
from skillkit._read.folder import Folder
from skillkit._read.names import HookNames, server_name, slug
from skillkit._read.support import read_attachment, support_path

PLUGIN_ROOT = f"${{{ROOT_VARIABLES[0]}}}"
_PROJECT = f"${{{PROJECT_VARIABLES[0]}}}"
_VARIABLE = r"\$\{?(?:" + "|".join((*PROJECT_VARIABLES, *ROOT_VARIABLES)) + r")\}?"
# A relative path that is a whole word, perhaps after a variable for the folder that it starts from.
_PATH = re.compile(
    rf"""(?<![^\s;&|(=])["']?(?P<start>{_VARIABLE}"?/|\./)?"""
    r"""(?P<path>[\w.@-][\w.@/-]*)["']?(?![^\s;&|)])"""
)
_DOT_PATH = re.compile(r"""["']?\.[\w.-]*/""")
_SCRIPT_SUFFIXES = (".sh", ".bash", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".ps1")


def with_tree_parts(
    folder: Folder, corpus_name: str, trees: list[ToolTree], read: Mapping[Candidate, BaseItem]
) -> dict[Candidate, BaseItem]:
    """A server that a tool has copied into `.mcp.json` is taken from the tool's tree."""
    copies = {(tree.root / ".mcp.json", server_name(name)) for tree in trees for name in tree.servers}
    result = {c: item for c, item in read.items() if (c.path, c.name) not in copies}
    for tree in trees:
        for item in _Parts(folder, corpus_name, tree).items():
            result[Candidate(item.kind, item.path, item.name, slug(tree.name))] = item
    return result


def with_scripts_moved(tree: ToolTree, hook: PluginHook, move: Callable[[Path], str | None]) -> PluginHook:
    """`move` gives a script's path from the plugin's root, or None if it stays in the project."""

    def respell(match: re.Match[str]) -> str:
        script = _script(tree, match)
        moved = move(script) if script else None
        if not _has_balanced_quotes(match[0]):  # It begins or ends a longer quoted text.
            old = f"{match['start'] or ''}{match['path']}"
            return match[0].replace(old, f"{PLUGIN_ROOT}/{moved}") if moved else match[0]
        if moved:
            return f'"{PLUGIN_ROOT}/{moved}"'
        # The tools run a hook's program from the project's root, wherever the session has moved to.
        if script or (match.start() == 0 and _DOT_PATH.match(match[0])):
            return f'"{_PROJECT}/{match["path"]}"'
        return match[0]

    def respell_word(word: str) -> str:
        match = _PATH.fullmatch(word)
        return word if match is None else respell(match).strip('"')

    handler = dict(hook.handler)
    if isinstance(handler.get("args"), list) and isinstance(handler.get("command"), str):  # run by no shell
        handler["args"] = [respell_word(str(word)) for word in handler["args"]]
        handler["command"] = respell_word(handler["command"])
        return replace(hook, handler=handler)
    for key in SCRIPT_KEYS:
        if isinstance(handler.get(key), str):
            handler[key] = _PATH.sub(respell, handler[key])
    return replace(hook, handler=handler)


def server_scripts(tree: ToolTree, server: McpServer) -> list[Path]:
    scripts = (_script_named(tree, word) for word in (server.command, *server.args))
    return [script for script in scripts if script]


def files_beside(tree: ToolTree, script: Path) -> list[Path]:
    """A script and what it may load: the rest of its folder, or of the tree's folder for hooks."""
    for base in tree.folders:
        if script.is_relative_to(base / "hooks"):
            return tree.files_in(base / "hooks")
    if tree.root in tree.folders:
        return tree.files_in(tree.root)
    return [script] if script.parent in (tree.root, *tree.folders) else tree.files_in(script.parent)


def _script_named(tree: ToolTree, word: str) -> Path | None:
    match = _PATH.fullmatch(word)
    return _script(tree, match) if match else None


def _script(tree: ToolTree, match: re.Match[str]) -> Path | None:
    """The file that a word names, if it comes with the tree. `package.json` would be the project's own."""
    path = tree.root / match["path"]
    if ".." in path.parts or not tree.source.exists(path) or disk.is_dir(path):
        return None
    if tree.root in tree.folders:  # adopted hooks, which say where their own files are
        return path if "PLUGIN_ROOT" in match[0] else None
    is_in_tree = any(map(path.is_relative_to, tree.folders))
    is_script = "/" in match[0] and path.suffix in _SCRIPT_SUFFIXES
    return path if is_in_tree or is_script or (tree.is_package and match["start"]) else None


def _has_balanced_quotes(word: str) -> bool:
    return word.count('"') % 2 == 0 and word.count("'") % 2 == 0


class _Parts:
    def __init__(self, folder: Folder, corpus_name: str, tree: ToolTree) -> None:
        self.folder = folder
        self.tree = tree
        self.corpus_name = corpus_name
        root = tree.root if tree.root.is_relative_to(folder.root) else folder.root
        self.plugin = SourcePlugin(
            name=slug(tree.name), root=root, folder=support_path(folder, corpus_name, root)
        )
        self.scripts: list[Path] = []
        """Those that the item in hand has named."""
        self._files: dict[Path, Attachment | None] = {}

    def items(self) -> Iterator[ManifestItem]:
        hook_names = HookNames(slug(self.tree.name)[:24])
        for entry in self.tree.hooks:
            hook = with_scripts_moved(self.tree, entry.hook, self._move)
            if not hook.event[:1].isupper():  # As a plugin's, it would start in the plugin's folder.
                cwd = posixpath.join(_PROJECT, hook.handler.get("cwd", "")).rstrip("/")
                hook = replace(hook, handler=hook.handler | {"cwd": cwd})
            name = hook_names.next(hook.event, "" if hook.is_portable else entry.dialect)
            yield replace(self._item("hook", name, entry.path, hook), dialect=entry.dialect)
        for name, found in self.tree.servers.items():
            server = found.server
            server = replace(
                server, command=self._word(server.command), args=tuple(map(self._word, server.args))
            )
            yield replace(self._item("mcp", server_name(name), found.path, server), remarks=found.remarks)
        for path, entries in self.tree.permissions.items():
            name = slug(f"{self.corpus_name}-{self.tree.tool}")
            yield self._item("permissions", name, path, Permissions().with_entries(entries))

    def _move(self, script: Path) -> str | None:
        if not script.is_relative_to(self.plugin.root):
            return None
        self.scripts.append(script)
        return script.relative_to(self.plugin.root).as_posix()

    def _word(self, word: str) -> str:
        script = _script_named(self.tree, word)
        moved = self._move(script) if script else None
        return f"{PLUGIN_ROOT}/{moved}" if moved else word

    def _item(self, kind: str, name: str, path: Path, settings: Settings) -> ManifestItem:
        paths = {file for script in self.scripts for file in files_beside(self.tree, script)}
        self.scripts = []
        files = (self._read(file) for file in sorted(paths) if not file.name.startswith(".git"))
        return ManifestItem(
            kind=kind,
            name=name,
            path=path,
            source=self.folder.label,
            settings=settings,
            plugin=self.plugin,
            support_files=tuple(file for file in files if file),
        )

    def _read(self, path: Path) -> Attachment | None:
        if path not in self._files:
            self._files[path] = None
            with self.folder.reporting(path):
                destination = support_path(self.folder, self.corpus_name, path)
                self._files[path] = read_attachment(self.folder, path, destination)
        return self._files[path]
