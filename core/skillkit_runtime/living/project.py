"""A project as its installed index describes it."""

from __future__ import annotations

import os

from skillkit_runtime import Json
from skillkit_runtime.call import paths_inside
from skillkit_runtime.index import Index, index_path

_UNSEARCHED = {".git", "node_modules", ".venv", "__pycache__"}


class Project:
    def __init__(self, root: str, index: Index | Json | None = None) -> None:
        self.root = root
        self.managed = os.path.join(root, ".skillkit", "managed")
        self.state = os.path.join(root, ".skillkit", "state")
        self.index = index or Index(index_path(self.managed))
        self.search_path = os.environ.get("PATH", os.defpath)
        """The PATH of the workers that are started for it."""

    @property
    def rules(self) -> dict[str, Json]:
        rules: dict[str, Json] = self.index["routing"]
        return rules

    def relative(self, path: str, cwd: str) -> str | None:
        """`path` relative to the root, with forward slashes; None if it lies elsewhere."""
        return next(iter(paths_inside(self.root, cwd, [path])), None)

    def is_rule_file(self, path: str) -> bool:
        """Whether a path from the root is, or would be, one of the project's own rules."""
        folders = tuple(f"{folder}/" for folder in self.index["maintenance"]["folders"])
        name = path.rpartition("/")[2].lower()
        return path.startswith(folders) and name.endswith((".md", ".mdc")) and name != "skill.md"

    def files(self) -> list[str]:
        """The files that git does not ignore. Outside a repository, all but those in `_UNSEARCHED`."""
        found = self._git("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        if found:
            return sorted(found)
        for base, folders, names in os.walk(self.root):
            folders[:] = set(folders) - _UNSEARCHED
            paths = (os.path.relpath(os.path.join(base, name), self.root) for name in names)
            found.update(path.replace(os.sep, "/") for path in paths)
        return sorted(found)

    def ignored(self, paths: list[str]) -> set[str]:
        return self._git("check-ignore", "-z", "--stdin", stdin="\0".join(paths))

    def exists(self, path: str) -> bool:
        return os.path.lexists(os.path.join(self.root, path))

    def _git(self, *arguments: str, stdin: str = "") -> set[str]:
        """The paths that a git command prints; none without git or a repository."""
        from skillkit_runtime.processes import git_output

        return set(git_output(self.root, *arguments, stdin=stdin).split("\0")) - {""}
