"""Taking out of a project what another tool generated from its tree. It would arrive twice."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from skillkit._base.disk import disk
from skillkit._base.errors import SkillkitError, Unreadable
from skillkit._base.text import decode_text
from skillkit._disk.documents import open_editor
from skillkit._disk.project_files import ProjectFiles
from skillkit._disk.tree import Content
from skillkit._formats.editors.base import Address, Editor
from skillkit._model.artifacts import Note
from skillkit._plugins.registry import Plugin
from skillkit._project.install_root import InstallRoot
from skillkit._read.dialects import generated
from skillkit._read.dialects.tool_tree import ToolTree
from skillkit._read.dialects.tree_hooks import SCRIPT_KEYS
from skillkit._read.fixtures import is_test_data
from skillkit._read.folder import Folder
from skillkit._render.instructions import STANDARD_FILE


class ToolOutput:
    """The generated files that are no items, and the generated parts of files that the user shares.

    Only the files of the chosen harnesses are touched.
    """

    def __init__(
        self, project: InstallRoot, plugins: Sequence[Plugin], folder: Folder, trees: list[ToolTree]
    ) -> None:
        self._project = project
        self._harnesses = [plugin.harness for plugin in plugins]
        self._folder = folder
        self._trees = trees
        self._user_files = ProjectFiles(project.tree, project.history)
        self._editors: dict[str, Editor] = {}
        self.to_remove: set[str] = set()
        self.drafts: dict[str, Content] = {}
        """The shared files without the generated parts."""
        self.notes: list[Note] = []
        if trees:
            self._take_instructions()
            self._take_rule_copies()
            self._take_servers()
            self._take_hooks()
        for path, editor in self._editors.items():
            if path not in self.to_remove and editor.encode() != disk.read(project.root / path):
                self.drafts[path] = Content("file", editor.encode())

    def _take_instructions(self) -> None:
        rule_texts = [text for tree in self._trees for text in tree.rule_texts]
        for path in self._instruction_files() if rule_texts else ():
            full = self._project.root / path
            if disk.is_link(full):
                if self._is_in_a_tree(Path(self._folder.real(full))):
                    self.to_remove.add(path)
                continue
            text = decode_text(self._user_files.text(path).encode())
            rest = generated.users_part(text, rule_texts)
            if rest != text and rest:
                self.drafts[path] = Content("file", rest.encode())
                self.notes.append(Note("the text that no rule accounts for is kept as your own", path))
            elif rest != text:
                self.to_remove.add(path)

    def _instruction_files(self) -> Iterator[str]:
        yield from filter(self._is_served, generated.INSTRUCTION_FILES)
        names = [name for name in generated.INSTRUCTION_NAMES if self._is_chosen(name)]
        for path in self._folder.all_files:
            relative = path.relative_to(self._folder.root)
            is_hidden = any(part.startswith(".") for part in relative.parts)
            if path.name in names and not (
                is_hidden or is_test_data(relative.parent) or self._is_a_dependency(path)
            ):
                yield relative.as_posix()

    def _take_rule_copies(self) -> None:
        names = {file.path.name for tree in self._trees for file in tree.files if file.kind == "rule"}
        for base in generated.RULE_FOLDERS:
            paths = [path for path in self._files_in(base) if path.rpartition("/")[2] in names]
            self.to_remove.update(paths)
        for path, key in generated.RULE_LISTS.items():
            entries = self._value(path, key)
            if isinstance(entries, list):
                self._keep(path, (key,), entries, [e for e in entries if str(e) not in self.to_remove])

    def _take_servers(self) -> None:
        names = [name for tree in self._trees for name in tree.servers]
        for path, key in generated.SERVER_FILES.items():
            for name in names:
                if self._value(path, key, name) and not self._user_files.manages(path, key, name):
                    self._editors[path].remove(Address((key, name)))

    def _take_hooks(self) -> None:
        known = {_gist(entry.hook.handler) for tree in self._trees for entry in tree.hooks}
        if not known:
            return
        copies = [self._folder.show(path) for tree in self._trees for path in tree.hook_copies]
        self.to_remove.update(filter(self._is_served, copies))
        own_files = [path for path in self._files_in(generated.HOOK_FOLDER) if path.endswith(".json")]
        for path in (*generated.HOOK_FILES, *own_files):
            events = self._value(path, "hooks")
            for event, groups in events.items() if isinstance(events, dict) else ():
                if isinstance(groups, list):
                    self._keep(path, ("hooks", event), groups, _without(groups, known))
            if path in own_files and events and self._value(path, "hooks") == {}:
                self.to_remove.add(path)

    def _keep(self, path: str, key: tuple[str, ...], found: list[Any], kept: list[Any]) -> None:
        if kept != found and kept:
            self._editors[path].put(Address(key), kept)
        elif kept != found:
            self._editors[path].remove(Address(key))

    def _value(self, path: str, *key: str) -> Any:
        """What a settings file has under `key`, if it is a table or a list."""
        if not self._is_served(path):
            return None
        try:
            if path not in self._editors:
                self._editors[path] = open_editor(path, self._project.tree.read(path))
            value = self._editors[path].get(Address(key))
        except Unreadable as error:
            raise SkillkitError(error.at(path), remedy="Nothing was written.") from None
        return value if isinstance(value, dict | list) else None

    def _files_in(self, base: str) -> list[str]:
        folder = self._project.root / base
        paths = self._folder.walk(folder) if disk.is_dir(folder) else ()
        return [path for path in map(self._folder.show, paths) if self._is_served(path)]

    def _is_served(self, path: str) -> bool:
        """Whether a real file lies at `path`, which is the user's and which a chosen harness reads."""
        full = self._project.root / path
        is_plain = self._folder.real(full) == str(full) and not disk.is_dir(full)
        return is_plain and self._is_chosen(path) and self._user_files.has(path)

    def _is_chosen(self, path: str) -> bool:
        if path == STANDARD_FILE or path.startswith(".agents/"):
            return True
        return any(path.startswith(f"{h.folder}/") or path in h.root_files for h in self._harnesses)

    def _is_in_a_tree(self, path: Path) -> bool:
        return any(path.is_relative_to(base) for tree in self._trees for base in tree.folders)

    def _is_a_dependency(self, path: Path) -> bool:
        return any(path.is_relative_to(base) for tree in self._trees for base in tree.dependencies)


def _without(groups: list[Any], known: set[str]) -> list[Any]:
    """An event's hooks without the known ones. A group that held only those goes too."""
    kept = []
    for group in groups:
        if not isinstance(group, dict):
            kept.append(group)
        elif isinstance(group.get("hooks"), list) and group["hooks"]:
            if handlers := _without(group["hooks"], known):
                kept.append(group | {"hooks": handlers})
        elif _gist(group) not in known:
            kept.append(group)
    return kept


def _gist(handler: dict[str, Any]) -> str:
    """What a hook runs, without the quotes and the folders, which a tool changes for each harness."""
    runs = next((handler[key] for key in (*SCRIPT_KEYS, "prompt", "url", "tool") if key in handler), handler)
    words = re.sub(r"[\"']", "", str(runs)).split()
    return " ".join(word.rpartition("/")[2] for word in words) + str(handler.get("args", ""))
