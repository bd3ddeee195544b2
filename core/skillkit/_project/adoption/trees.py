"""Moving the hooks and MCP servers of other tools' trees into the project's corpus."""

import re
from dataclasses import replace
from pathlib import Path

from skillkit._base.disk import disk
from skillkit._base.paths import OWN
from skillkit._disk.tree import Content
from skillkit._model.artifacts import LEFT_IN_PLACE, Note
from skillkit._project.adoption.own_manifest import OWN_MANIFEST, OwnManifest
from skillkit._project.file_modes import umask_of
from skillkit._project.install_root import InstallRoot
from skillkit._read.dialects.tool_tree import ToolTree
from skillkit._read.dialects.tree_hooks import HOOKS_FILE, as_adopted
from skillkit._read.folder import Folder
from skillkit._read.names import server_name, slug
from skillkit._read.support import read_attachment
from skillkit._read.tree_parts import files_beside, server_scripts, with_scripts_moved


class AdoptedTrees:
    """The new files of the corpus. What it already has under the same name stays as it is."""

    def __init__(
        self, project: InstallRoot, folder: Folder, trees: list[ToolTree], manifest: OwnManifest
    ) -> None:
        self._project = project
        self._folder = folder
        self._trees = trees
        self.files: dict[str, Content] = {}
        self.origins: dict[str, list[str]] = {}
        self.notes: list[Note] = []
        self._adopted: set[Path] = set()
        self._incomplete: set[Path] = set()
        for tree in trees:
            self._take_hooks(tree)
            self._take_servers(tree, manifest)
            for path, entries in tree.permissions.items():
                for decision, entry in entries:
                    manifest.add_permission(decision, entry, folder.display_path(path))
                self._adopted.add(path)

    def originals(self) -> set[str]:
        """The files of which all has been adopted."""
        staying = self._incomplete | {entry.path for entry in self._folder.left_out}
        staying |= {path for tree in self._trees for path in tree.settings_files}
        problems = {problem.path for problem in self._folder.problems}
        return set(map(self._folder.display_path, self._adopted - staying)) - problems

    def leftovers(self, moved: set[str]) -> list[Note]:
        """A note for all that stays in the trees."""
        folder = self._folder
        notes = [
            Note(f"{LEFT_IN_PLACE}: {entry.reason}", folder.display_path(entry.path))
            for entry in folder.left_out
        ]
        named = {entry.path for entry in folder.left_out}
        for tree in self._trees:
            for path in (path for base in tree.folders if disk.is_dir(base) for path in folder.walk(base)):
                is_named = not named.isdisjoint((path, *path.parents))
                if not (is_named or folder.display_path(path) in moved or str(path) in folder.files_read):
                    notes.append(Note(f"{LEFT_IN_PLACE}: no item uses it", folder.display_path(path)))
            if moved or self.files:
                notes.append(
                    Note(
                        f"stop running {tree.tool} for these harnesses; it would write over skillkit's files"
                    )
                )
        return notes + self._ignored_output()

    def _ignored_output(self) -> list[Note]:
        path = self._project.root / ".gitignore"
        text = disk.read(path).decode(errors="replace") if self._trees and self._folder.exists(path) else ""
        if re.search(r"(?m)^[*/]*AGENTS\.md\s*$", text):
            return [Note("git ignores the harnesses' files; take those lines out to commit them", path.name)]
        return []

    def _take_hooks(self, tree: ToolTree) -> None:
        if not tree.hooks:
            return
        base = f"{OWN}/hooks/{slug(tree.name) or tree.tool}"
        paths = list(dict.fromkeys(entry.path for entry in tree.hooks))
        if disk.exists(self._project.root / base):
            self.notes += (
                Note(f"{LEFT_IN_PLACE}: {base} is already there", self._folder.display_path(p)) for p in paths
            )
            return
        scripts: list[Path] = []

        def move(script: Path) -> str | None:
            if place := _place_in_corpus(tree, script):
                scripts.append(script)
            return place

        hooks = [replace(entry, hook=with_scripts_moved(tree, entry.hook, move)) for entry in tree.hooks]
        for path in sorted({path for script in scripts for path in files_beside(tree, script)} - set(paths)):
            with self._folder.reporting(path):
                file = read_attachment(self._folder, path, f"{base}/{_place_in_corpus(tree, path)}")
                self.files[file.path] = Content("file", file.data, file.executable, umask_of(path))
                message = "copied with the hooks, and left in place in case something else runs it"
                self.notes.append(Note(message, self._folder.display_path(path)))
        self.files[f"{base}/{HOOKS_FILE}"] = Content("file", as_adopted(hooks).encode())
        self.origins[f"{base}/{HOOKS_FILE}"] = [self._folder.display_path(path) for path in paths]
        self._adopted.update(paths)

    def _take_servers(self, tree: ToolTree, manifest: OwnManifest) -> None:
        for written, found in tree.servers.items():
            name, origin = server_name(written), self._folder.display_path(found.path)
            if manifest.has_another(name, found.server):
                self.notes.append(
                    Note(f"{LEFT_IN_PLACE}: {OWN_MANIFEST} has another server '{name}'", origin)
                )
                self._incomplete.add(found.path)
            manifest.add_server(name, found.server, origin)
            if name in manifest.servers:
                self.notes += (Note(remark, f"mcp/{name}") for remark in found.remarks)
            for script in server_scripts(tree, found.server):
                if _place_in_corpus(tree, script):
                    self._folder.leave_out(script, f"the MCP server '{name}' runs it")
            if found.remarks:
                self._incomplete.add(found.path)
            self._adopted.add(found.path)


def _place_in_corpus(tree: ToolTree, path: Path) -> str | None:
    """In the folder of the adopted hooks. A script from outside the tree is the project's, and stays."""
    for base in tree.folders:
        for folder in (base / "hooks", base):
            if path.is_relative_to(folder):
                return path.relative_to(folder).as_posix()
    return None
