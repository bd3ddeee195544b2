"""The one way in which a plan looks at files.

The status cache must know every path that a plan depended on. Since all reads come through `disk`, no
reader has to report its own.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

AnyPath = str | os.PathLike[str]


@dataclass
class InputPaths:
    looked_at: set[str] = field(default_factory=set)
    read: set[str] = field(default_factory=set)
    listed: set[str] = field(default_factory=set)
    git_commands: set[tuple[str, ...]] = field(default_factory=set)


class Disk:
    def __init__(self) -> None:
        self._inputs: InputPaths | None = None

    @contextmanager
    def recording(self) -> Iterator[InputPaths]:
        self._inputs = InputPaths()
        try:
            yield self._inputs
        finally:
            self._inputs = None

    def exists(self, path: AnyPath) -> bool:
        return os.path.exists(self._look_at(path))

    def is_dir(self, path: AnyPath) -> bool:
        return os.path.isdir(self._look_at(path))

    def is_link(self, path: AnyPath) -> bool:
        return os.path.islink(self._look_at(path))

    def stat(self, path: AnyPath, *, follow_links: bool = True) -> os.stat_result:
        return os.stat(self._look_at(path), follow_symlinks=follow_links)

    def read_link(self, path: AnyPath) -> str:
        return os.readlink(self._look_at(path))

    def real_path(self, path: AnyPath) -> str:
        return os.path.realpath(self._look_at(path))

    def read(self, path: AnyPath) -> bytes:
        if self._inputs:
            self._inputs.read.add(os.fspath(path))
        with open(path, "rb", buffering=0) as file:
            return file.read()

    def entries(self, folder: AnyPath) -> list[os.DirEntry[str]]:
        """In order of name."""
        if self._inputs:
            self._inputs.listed.add(os.fspath(folder))
        with os.scandir(folder) as scan:
            return sorted(scan, key=lambda entry: entry.name)

    def git(self, folder: AnyPath, *arguments: str) -> str:
        """What git says of a folder. Empty outside a repository."""
        from skillkit_runtime.processes import git_output

        if self._inputs:
            self._inputs.git_commands.add((os.fspath(folder), *arguments))
        return git_output(os.fspath(folder), *arguments)

    def _look_at(self, path: AnyPath) -> AnyPath:
        if self._inputs:
            self._inputs.looked_at.add(os.fspath(path))
        return path


disk = Disk()


class RealPaths:
    """`disk.real_path` for many absolute paths in few folders. Use one only while nothing changes."""

    def __init__(self) -> None:
        self._known: dict[str, str] = {}

    def __call__(self, path: AnyPath) -> str:
        path = os.fspath(path)
        if path not in self._known:
            folder, _, name = path.rpartition("/")
            # Windows also has junctions, short names and a letter case to resolve.
            if os.name == "nt" or not folder or name in ("", ".", ".."):
                self._known[path] = disk.real_path(path)
            else:
                last = f"{self(folder).rstrip('/')}/{name}"
                self._known[path] = disk.real_path(last) if disk.is_link(last) else last
        return self._known[path]
