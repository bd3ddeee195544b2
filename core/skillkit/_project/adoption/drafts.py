"""The user's files as `adopt` is going to leave them, before the install is planned on top."""

from collections.abc import Sequence
from typing import Any

from skillkit._base.disk import disk
from skillkit._base.errors import NOTHING_WRITTEN, SkillkitError, Unreadable
from skillkit._disk.documents import open_editor
from skillkit._disk.project_files import ProjectFiles
from skillkit._disk.tree import Content
from skillkit._formats.editors.base import Address, Editor
from skillkit._plugins.registry import Plugin
from skillkit._project.install_root import InstallRoot
from skillkit._read.folder import Folder
from skillkit._render.instructions import STANDARD_FILE


class Drafts:
    """Changes go into the drafts of the project's tree, so all that reads the tree sees them."""

    def __init__(self, project: InstallRoot, plugins: Sequence[Plugin], folder: Folder) -> None:
        self.project = project
        self.plugins = plugins
        self.folder = folder
        self.to_remove: set[str] = set()
        self._not_ignored = Folder(project.root, ".", ask_git=True)

    def user_files(self) -> ProjectFiles:
        """A view of the present drafts. It does not follow later changes."""
        return ProjectFiles(self.project.tree, self.project.history, frozenset(self.to_remove))

    def write(self, path: str, data: bytes) -> None:
        found = self.project.tree.read(path)
        self.to_remove.discard(path)
        self.project.tree.drafts[path] = Content("file", data, bool(found and found.executable))

    def remove(self, *paths: str) -> None:
        self.to_remove.update(paths)
        for path in paths:
            self.project.tree.drafts.pop(path, None)

    def value(self, path: str, *key: str) -> Any:
        """What a chosen harness's settings file has under `key`, if it is a table or a list."""
        if not self.is_users_file(path):
            return None
        try:
            value = self._editor(path).get(Address(key))
        except Unreadable as error:
            raise SkillkitError(error.at(path), remedy=NOTHING_WRITTEN) from None
        return value if isinstance(value, dict | list) else None

    def keep_only(self, path: str, key: tuple[str, ...], kept: list[Any]) -> None:
        """Shorten a list. One that is left empty goes."""
        if kept == self.value(path, *key):
            return
        if not kept:
            self.take_out(path, key)
            return
        editor = self._editor(path)
        editor.put(Address(key), kept)
        self.write(path, editor.encode())

    def take_out(self, path: str, key: tuple[str, ...]) -> None:
        editor = self._editor(path)
        editor.remove(Address(key))
        self.write(path, editor.encode())

    def drop_if_empty(self, path: str, key: str) -> None:
        """Take out a table that has been emptied, and the file if that was all."""
        if path not in self.project.tree.drafts:
            return
        editor = self._editor(path)
        if editor.get(Address((key,))) == {}:
            editor.remove(Address((key,)))
        if editor.is_blank():
            self.remove(path)
        else:
            self.write(path, editor.encode())

    def files_in(self, base: str) -> list[str]:
        folder = self.project.root / base
        paths = self.folder.walk(folder) if disk.is_dir(folder) else ()
        return [path for path in map(self.folder.display_path, paths) if self.is_users_file(path)]

    def is_users_file(self, path: str) -> bool:
        """Whether a real file lies at `path`, which is the user's and which a chosen harness reads."""
        full = self.project.root / path
        is_plain = self.folder.real(full) == str(full) and disk.exists(full) and not disk.is_dir(full)
        return is_plain and self.is_chosen(path) and self.user_files().has(path)

    def is_chosen(self, path: str) -> bool:
        """Whether `path` belongs to a chosen harness, or to all of them as AGENTS.md does."""
        if path == STANDARD_FILE or path.startswith(".agents/"):
            return True
        harnesses = [plugin.harness for plugin in self.plugins]
        return any(path.startswith(f"{h.folder}/") or path in h.root_files for h in harnesses)

    def is_ignored(self, path: str) -> bool:
        """Whether git ignores the file that `path` leads to, which is then one person's."""
        real = self.project.root / self.folder.real(self.project.root / path)
        return self.folder.exists(real) and not self._not_ignored.exists(real)

    def harness_of(self, path: str) -> Plugin | None:
        """The chosen harness in whose folder `path` lies."""
        return next((p for p in self.plugins if path.startswith(f"{p.harness.folder}/")), None)

    def _editor(self, path: str) -> Editor:
        return open_editor(path, self.project.tree.read(path))
