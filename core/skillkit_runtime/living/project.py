"""A project as its installed index describes it."""

from __future__ import annotations

import os

from skillkit_runtime.index import Index

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_UNSEARCHED = {".git", "node_modules", ".venv", "__pycache__"}


class Project:
    def __init__(self, root: str, index: Index | dict[str, Any] | None = None) -> None:
        self.root = root
        self.managed = os.path.join(root, ".skillkit", "managed")
        self.state = os.path.join(root, ".skillkit", "state")
        self.index = index or Index(os.path.join(self.managed, "index.json"))
        self.search_path = os.environ.get("PATH", os.defpath)
        """The PATH of the workers that are started for it."""

    @property
    def rules(self) -> dict[str, dict[str, Any]]:
        rules: dict[str, dict[str, Any]] = self.index["routing"]
        return rules

    def relative(self, path: str, cwd: str) -> str | None:
        """`path` from the root, with forward slashes; None if it lies elsewhere."""
        spelt = os.path.join(cwd, os.path.expanduser(path))
        for resolve in (os.path.normpath, os.path.realpath):
            full, root = resolve(spelt), os.path.join(resolve(self.root), "")
            if os.path.normcase(full).startswith(os.path.normcase(root)):
                return full[len(root) :].replace(os.sep, "/")
        return None

    def is_rule_file(self, path: str) -> bool:
        """Whether a path from the root is, or would be, one of the project's own rules."""
        folders = tuple(f"{folder}/" for folder in self.index["maintenance"]["folders"])
        name = path.rpartition("/")[2].lower()
        return path.startswith(folders) and name.endswith((".md", ".mdc")) and name != "skill.md"

    def files(self) -> list[str]:
        """All that git does not ignore; outside a repository, nearly all."""
        found = self._git("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        for base, folders, names in () if found else os.walk(self.root):
            folders[:] = set(folders) - _UNSEARCHED
            paths = (os.path.relpath(os.path.join(base, name), self.root) for name in names)
            found.update(path.replace(os.sep, "/") for path in paths)
        return sorted(found)

    def ignored(self, paths: list[str]) -> set[str]:
        return self._git("check-ignore", "-z", "--stdin", stdin="\0".join(paths))

    def exists(self, path: str) -> bool:
        return os.path.lexists(os.path.join(self.root, path))

    def _git(self, *arguments: str, stdin: str = "") -> set[str]:
        """The paths that it prints; none without git or a repository."""
        from skillkit_runtime.processes import git_output

        return set(git_output(self.root, *arguments, stdin=stdin).split("\0")) - {""}
