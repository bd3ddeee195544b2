"""The files that the user has, as they would be without skillkit."""

import copy
import posixpath
import re
from collections.abc import Collection, Sequence
from typing import Any

from skillkit._base.disk import disk
from skillkit._base.errors import SkillkitError, Unreadable
from skillkit._base.text import FENCED_CODE
from skillkit._disk.documents import open_editor, remove_our_parts
from skillkit._disk.lock import Lock
from skillkit._disk.merge_resolution import resolved_side
from skillkit._disk.owned import Owned, OwnedDocument
from skillkit._disk.tree import Tree
from skillkit._formats.editors.base import MISSING, Address, Editor
from skillkit._model.user_files import UserFiles

_CODE = re.compile(rf"{FENCED_CODE}|`[^`\n]*`")
_IMPORT = re.compile(r"(?<!\S)@([\w./-]*\w)")


class ProjectFiles(UserFiles):
    def __init__(self, tree: Tree, history: Sequence[Lock] = (), to_remove: Collection[str] = ()) -> None:
        self._tree = tree
        self._owned = Owned(tree, history)
        self._to_remove = to_remove
        self.simulated_file: str | None = None
        self._real: dict[str, str] = {}
        self._editors: dict[str, Editor | None] = {}

    def real(self, path: str) -> str:
        if path not in self._real:
            try:
                located = self._tree.locate(path)
                self._real[path] = located if located in self._to_remove else self._tree.follow(path)
            except SkillkitError:
                self._real[path] = path
        return self._real[path]

    def has(self, path: str) -> bool:
        real = self.real(path)
        if real == self.simulated_file:
            return True
        if real in self._to_remove or real in self._owned.files:
            return False
        if real not in self._tree.drafts and not disk.exists(self._tree.full(real)):
            return False
        is_made_by_us = real in self._owned.documents and self._owned.documents[real].created
        return not (is_made_by_us and (editor := self._editor(real)) and editor.is_blank())

    def text(self, path: str) -> str:
        real = self.real(path)
        editor = self._editor(real) if self.has(path) else None
        # For a file that `with_rules_in` simulates, any text will do.
        return (editor.text if editor else "") + ("\n(the rules)\n" if real == self.simulated_file else "")

    def imports(self, path: str) -> list[str]:
        found = [path]
        for importer in found:
            for name in _IMPORT.findall(_CODE.sub("", self.text(importer))):
                imported = posixpath.normpath(posixpath.join(posixpath.dirname(importer), name))
                if self.has(imported) and self.real(imported) not in map(self.real, found):
                    found.append(imported)
        return found[1:]

    def value(self, path: str, *key: str) -> Any:
        editor = self._editor(self.real(path)) if self.has(path) else None
        try:
            value = editor.get(Address(key)) if editor else None
        except Unreadable:
            return None
        return None if value is MISSING else value

    def manages(self, path: str, *key: str) -> bool:
        return Address(key) in self._owned.documents.get(self.real(path), OwnedDocument()).parts

    def with_rules_in(self, path: str) -> "ProjectFiles":
        """The files as they would be if the universal rules were added to `path`."""
        view = copy.copy(self)
        view.simulated_file = self.real(path)
        return view

    def is_inside(self, path: str) -> bool:
        try:
            self._tree.follow(path)
        except SkillkitError:
            return False
        return True

    def _editor(self, real: str) -> Editor | None:
        if real not in self._editors:
            self._editors[real] = self._without_ours(real)
        return self._editors[real]

    def _without_ours(self, real: str) -> Editor | None:
        owned = self._owned.documents.get(real, OwnedDocument())
        try:
            found = None if real in self._to_remove else self._tree.read(self._tree.follow(real))
            found = found and (resolved_side(self._tree, real, found, owned) or found)
            return remove_our_parts(open_editor(real, found), owned)
        except (Unreadable, SkillkitError):
            return None  # the plan reports it, if we have anything to write there
