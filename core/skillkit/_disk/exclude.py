"""Our block in .git/info/exclude, which keeps git from seeing files without a change to a tracked one."""

import os
import re
from collections.abc import Collection
from pathlib import Path

from skillkit._base.disk import disk
from skillkit._base.errors import SkillkitError, Unreadable
from skillkit._disk import repository
from skillkit._disk.changes import Change
from skillkit._disk.tree import Content, Tree, digest
from skillkit._formats.editors.base import Address, Editor
from skillkit._formats.editors.lines import LineEditor, sorted_lines


class Exclusions:
    """Linked worktrees and the projects of a monorepo share the file, so each has a block of its own."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._path = ""
        top = repository.top_folder(tree.root)
        if top is None:
            return
        own, common = _git_folders(top)
        if not disk.is_dir(common):
            return
        self._prefix = "".join(f"{name}/" for name in tree.root.relative_to(top).parts)
        self._path = tree.relative("", disk.real_path(common / "info/exclude"))
        place = "" if own == common else f"{own.name}:"
        suffix = f"-{digest(os.fsencode(place + self._prefix))[:8]}" if place or self._prefix else ""
        self._address = Address((f"local{suffix}",))

    def paths(self) -> set[str]:
        """Those that the block names now."""
        lines = "\n".join(self._editor().copies(self._address)).splitlines() if self._path else []
        return {re.sub(r"\\(.)", r"\1", line).removeprefix(f"/{self._prefix}") for line in lines}

    def is_ignored_by_user(self, path: str) -> bool:
        file, pattern = repository.ignoring_rule(self._tree.root, path)
        is_by_us = file.endswith("info/exclude") and path in self.paths() and pattern == self._line(path)
        return bool(file) and not is_by_us

    def changes_for(self, paths: Collection[str]) -> list[Change]:
        if not self._path or self.paths() == set(paths):
            return []
        editor = self._editor()
        editor.remove(self._address)
        if paths:
            editor.put(self._address, sorted_lines("\n".join(map(self._line, paths))))
        after = Content("file", (editor.bom + editor.text).encode(errors="surrogateescape"))
        return [Change(self._path, self._tree.read(self._path), after, shared=True)]

    def _line(self, path: str) -> str:
        return "/" + re.sub(r"[\\*?\[\] ]", r"\\\g<0>", self._prefix + path)

    def _editor(self) -> Editor:
        found = self._tree.read(self._path)
        editor = LineEditor(found.data.decode(errors="surrogateescape") if found else "")
        try:
            editor.copies(self._address)
        except Unreadable as error:
            raise SkillkitError(error.at(self._path)) from None
        return editor


def _git_folders(top: Path) -> tuple[Path, Path]:
    """The worktree's own, and the one that all worktrees share."""
    if disk.is_dir(top / ".git"):
        return top / ".git", top / ".git"
    own, _, common = disk.git(top, "rev-parse", "--git-dir", "--git-common-dir").rstrip("\n").partition("\n")
    return top / (own or ".git"), top / (common or ".git")
