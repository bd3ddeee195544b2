"""Taking out of a project what another tool generated from its tree. It would arrive twice."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from skillkit._base.disk import disk
from skillkit._base.text import decode_text
from skillkit._model.artifacts import Note
from skillkit._project.adoption.drafts import Drafts
from skillkit._project.adoption.hooks import command_signature, hook_files
from skillkit._read.dialects import generated, settings
from skillkit._read.dialects.tool_tree import ToolTree
from skillkit._read.fixtures import is_test_data


class ToolOutput:
    """The generated files that are no items, and the generated parts of files that the user shares.

    Only the files of the chosen harnesses are touched.
    """

    def __init__(self, drafts: Drafts, trees: list[ToolTree]) -> None:
        self._drafts = drafts
        self._project = drafts.project
        self._folder = drafts.folder
        self._trees = trees
        self._user_files = drafts.user_files()
        self.notes: list[Note] = []
        if trees:
            self._remove_instructions()
            self._remove_rule_copies()
            self._remove_servers()
            self._remove_hooks()

    def _remove_instructions(self) -> None:
        rule_texts = [text for tree in self._trees for text in tree.rule_texts]
        for path in self._instruction_files() if rule_texts else ():
            full = self._project.root / path
            if disk.is_link(full):
                if self._is_in_a_tree(Path(self._folder.real(full))):
                    self._drafts.remove(path)
                continue
            text = decode_text(self._user_files.text(path).encode())
            rest = generated.users_part(text, rule_texts)
            if rest == text:
                continue
            if rest:
                self._drafts.write(path, rest.encode())
                self.notes.append(Note("the text that no rule accounts for is kept as your own", path))
            else:
                self._drafts.remove(path)

    def _instruction_files(self) -> Iterator[str]:
        yield from filter(self._drafts.is_users_file, generated.INSTRUCTION_FILES)
        names = [name for name in generated.INSTRUCTION_NAMES if self._drafts.is_chosen(name)]
        for path in self._folder.all_files:
            relative = path.relative_to(self._folder.root)
            is_hidden = any(part.startswith(".") for part in relative.parts)
            if path.name in names and not (
                is_hidden or is_test_data(relative.parent) or self._is_a_dependency(path)
            ):
                yield relative.as_posix()

    def _remove_rule_copies(self) -> None:
        names = {file.path.name for tree in self._trees for file in tree.files if file.kind == "rule"}
        for base in generated.RULE_FOLDERS:
            paths = [path for path in self._drafts.files_in(base) if path.rpartition("/")[2] in names]
            self._drafts.remove(*paths)
        for path, key in settings.RULE_LISTS.items():
            entries = self._drafts.value(path, key)
            if isinstance(entries, list):
                self._drafts.keep_only(
                    path, (key,), [e for e in entries if str(e) not in self._drafts.to_remove]
                )

    def _remove_servers(self) -> None:
        names = [name for tree in self._trees for name in tree.servers]
        for _, path, key in settings.SERVER_FILES:
            for name in names:
                if self._drafts.value(path, key, name) and not self._user_files.manages(path, key, name):
                    self._drafts.take_out(path, (key, name))

    def _remove_hooks(self) -> None:
        known = {command_signature(entry.hook.handler) for tree in self._trees for entry in tree.hooks}
        if not known:
            return
        copies = [self._folder.display_path(path) for tree in self._trees for path in tree.hook_copies]
        self._drafts.remove(*filter(self._drafts.is_users_file, copies))
        for path in hook_files(self._drafts):
            events = self._drafts.value(path, "hooks")
            for event, groups in events.items() if isinstance(events, dict) else ():
                if isinstance(groups, list):
                    self._drafts.keep_only(path, ("hooks", event), _without(groups, known))
            if path not in settings.HOOK_FILES and events and self._drafts.value(path, "hooks") == {}:
                self._drafts.remove(path)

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
        elif command_signature(group) not in known:
            kept.append(group)
    return kept
