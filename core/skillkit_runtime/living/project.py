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
        self._files_by_name: dict[str, list[str]] | None = None

    @property
    def rules(self) -> dict[str, Json]:
        rules: dict[str, Json] = self.index["routing"]
        return rules

    @property
    def topics(self) -> dict[str, Json]:
        """The weighted words of each living rule."""
        try:
            return dict(self.index["topics"])
        except ValueError:  # `skillkit rules` may meet the index of an earlier version
            return {}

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

    def files_named(self, key: str) -> list[str]:
        """The files whose name, up to its first dot, has this `name_key`. None is in a hidden folder."""
        if self._files_by_name is None:
            self._files_by_name = {}
            for path in self.files():
                if not path.startswith("."):
                    name = path.rpartition("/")[2].partition(".")[0]
                    self._files_by_name.setdefault(name_key(name), []).append(path)
        return self._files_by_name.get(key, []) if key else []

    def ignored(self, paths: list[str]) -> set[str]:
        return self._git("check-ignore", "-z", "--stdin", stdin="\0".join(paths))

    def exists(self, path: str) -> bool:
        return os.path.lexists(os.path.join(self.root, path))

    def _git(self, *arguments: str, stdin: str = "") -> set[str]:
        """The paths that a git command prints; none without git or a repository."""
        from skillkit_runtime.processes import git_output

        return set(git_output(self.root, *arguments, stdin=stdin).split("\0")) - {""}


def name_key(name: str) -> str:
    """The same for `RateLimiter`, `rate_limiter` and `rate limiters`."""
    return name.lower().replace("_", "").replace("-", "").replace(" ", "").removesuffix("s")
