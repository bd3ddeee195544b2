"""Resolving many paths that lie in the same few folders."""

import os
from collections.abc import Iterator


class RealPaths:
    """`os.path.realpath` of absolute paths. It looks at each once, so use it only while nothing changes."""

    def __init__(self) -> None:
        self._known: dict[str, str] = {}

    def __iter__(self) -> Iterator[str]:
        """The paths that were asked about."""
        return iter(self._known)

    def __call__(self, path: str | os.PathLike[str]) -> str:
        path = os.fspath(path)
        if path not in self._known:
            folder, _, name = path.rpartition("/")
            # Windows also has junctions, short names and a letter case to resolve.
            if os.name == "nt" or not folder or name in ("", ".", ".."):
                self._known[path] = os.path.realpath(path)
            else:
                last = f"{self(folder).rstrip('/')}/{name}"
                self._known[path] = os.path.realpath(last) if os.path.islink(last) else last
        return self._known[path]
