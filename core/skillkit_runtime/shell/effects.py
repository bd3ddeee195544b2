"""What a command does to files, and the disk as it will be when the command has come this far."""

from __future__ import annotations

import os

from skillkit_runtime.paths import conventions

MAX_STEPS = 100_000
"""For all that is not linear in the command's length: a step is a name listed, or a character read again."""


class Effects:
    """Absolute paths. A folder in `reads` or `removes` stands for all that is in it.

    A `*` stands for a part of a name that only running the command would show.
    """

    def __init__(self, cwd: str, is_done: bool) -> None:
        self.reads: list[str] = []
        self.writes: list[str] = []
        self.removes: list[str] = []
        self.commands: list[list[str]] = []
        """The words of each command, also of one that another starts."""
        self.is_partial = False
        """Some loop, expansion or inner command was too large to follow."""
        self.steps = 0
        self.cwd = cwd
        self.is_done = is_done
        self.path = conventions(cwd)
        self.ran_unknown_program = False
        """If so, there may be files that nothing here knows of."""
        self._made: dict[str, dict[str, bool]] = {}
        """By folder, each new name and whether it is a folder."""
        self._removed: set[str] = set()

    def afford(self, steps: int) -> bool:
        """Whether work of this size may be done. If not, the caller skips it and reading goes on."""
        if self.steps + steps > MAX_STEPS:
            self.is_partial = True
            return False
        self.steps += steps
        return True

    def write(self, path: str) -> None:
        self.writes.append(path)
        if not self.is_folder(path):
            self.make(path, is_folder=False)

    def remove(self, path: str) -> None:
        self.removes.append(path)
        if self.is_done:
            return
        self._removed.add(path)
        folder, name = self.path.split(path)
        self._made.get(folder, {}).pop(name, None)
        emptied = [path]
        while emptied:
            folder = emptied.pop()
            emptied += (self.path.join(folder, name) for name in self._made.pop(folder, ()))

    def make(self, path: str, *, is_folder: bool) -> None:
        """Note that `path` and the folders above it now exist."""
        folder, name = self.path.split(path)
        while name and not self.is_done and self._made.setdefault(folder, {}).get(name) != is_folder:
            self._made[folder][name] = is_folder
            is_folder = True
            folder, name = self.path.split(folder)

    def is_folder(self, path: str) -> bool:
        made = self._made_as(path)
        if made is not None:
            return made
        return os.path.isdir(path) and not self._is_removed(path)

    def exists(self, path: str) -> bool:
        return self._made_as(path) is not None or (os.path.lexists(path) and not self._is_removed(path))

    def names(self, folder: str) -> list[str]:
        try:
            listed = os.listdir(folder) if self.afford(1) else []
        except (OSError, ValueError):
            listed = []
        made = self._made.get(folder, {})
        if not self.afford(len(listed) + len(made)):
            self.steps = MAX_STEPS  # or a folder that is too large could be listed again and again
            return []
        kept = (name for name in listed if not self._is_removed(self.path.join(folder, name)))
        return sorted({*kept, *made})

    def files_in(self, folder: str) -> list[str]:
        """The files at any depth, relative to `folder`. A link counts as a file."""
        found, pending = [], [""]
        while pending:
            inner = pending.pop()
            for name in self.names(self.path.join(folder, inner) if inner else folder):
                relative = self.path.join(inner, name)
                full = self.path.join(folder, relative)
                if self.is_folder(full) and not os.path.islink(full):
                    pending.append(relative)
                else:
                    found.append(relative)
        return found

    def is_as_on_disk(self, path: str) -> bool:
        """Whether `path` is a file that the command has not touched so far."""
        return os.path.isfile(path) and self._made_as(path) is None and not self._is_removed(path)

    def _made_as(self, path: str) -> bool | None:
        """True if the command has made `path` as a folder, False as a file, and None if it has not."""
        folder, name = self.path.split(path)
        return self._made.get(folder, {}).get(name)

    def _is_removed(self, path: str) -> bool:
        while self._removed and path not in self._removed:
            path, name = self.path.split(path)
            if not name:
                return False
        return bool(self._removed)
