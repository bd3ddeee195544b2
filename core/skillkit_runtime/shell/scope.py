"""One running shell: its folder and its variables, and the things that any shell's commands do to files."""

from __future__ import annotations

import os

from skillkit_runtime.paths import absolute
from skillkit_runtime.shell.effects import Effects

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

UNKNOWN = "\0"
"""Stands in a word for text that only running the command would give. No real word can hold it."""
MAX_DEPTH = 24
_MAX_PATH = 1024
_MAX_TEXT = 1 << 20


class Scope:
    def __init__(self, effects: Effects, cwd: str) -> None:
        self.effects = effects
        self.cwd = cwd
        """Empty after a change to an unknown folder."""
        self.variables: dict[str, str] = {}
        self.pushed: list[str] = []
        self.depth = 0
        self.is_output_used = False
        """Whether another command gets what is printed. If not, no listing needs to be worked out."""

    def fork(self) -> Scope:
        """A child, whose folder and variables are its own."""
        child = Scope(self.effects, self.cwd)
        child.depth, child.is_output_used = self.depth, self.is_output_used
        if self.effects.afford((len(self.variables) + len(self.pushed)) // 100):
            child.variables, child.pushed = dict(self.variables), list(self.pushed)
        return child

    def may_nest(self, steps: int = 0) -> bool:
        self.effects.is_partial |= self.depth >= MAX_DEPTH
        return self.depth < MAX_DEPTH and self.effects.afford(steps)

    def variable(self, name: str) -> str:
        if name == "PWD":
            return self.cwd or UNKNOWN
        default = os.path.expanduser("~") if name == "HOME" else os.environ.get(name, UNKNOWN)
        value = self.variables.get(name, default)
        return value if self.effects.afford(len(value) // 10) else UNKNOWN

    def path(self, word: str) -> str:
        """The absolute path that a word names, or an empty string if there is no telling."""
        if not word or word[0] == UNKNOWN or len(word) > _MAX_PATH:
            return ""
        word = word.replace(UNKNOWN, "*")
        if not self.cwd and not (word[0] in "/\\" or word[1:2] == ":"):
            return ""
        path: str = self.effects.path.normpath(absolute(self.cwd or self.effects.cwd, word))
        return path if len(path) <= _MAX_PATH else ""

    def paths(self, words: Iterable[str]) -> list[str]:
        return [path for path in map(self.path, words) if path]

    def is_folder(self, word: str) -> bool:
        return self.effects.is_folder(self.path(word))

    def existing(self, words: Iterable[str]) -> list[str]:
        """Those that name something, or may."""
        return [word for word in words if UNKNOWN in word or self.effects.exists(self.path(word))]

    def text_of(self, word: str) -> str:
        """For a file that says which files to change, as a patch does."""
        path = self.path(word)
        if not (self.effects.is_as_on_disk(path) and os.access(path, os.R_OK)):
            return UNKNOWN
        if not self.effects.afford(min(os.path.getsize(path), _MAX_TEXT) // 50):
            return UNKNOWN
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read(_MAX_TEXT).replace("\0", "\n")

    def change_folder(self, word: str, *, must_succeed: bool = False) -> None:
        """If the folder is missing, the shell stays. With `must_succeed`, nothing would run after that."""
        effects, path = self.effects, self.path(word)
        may_appear = (must_succeed or effects.ran_unknown_program) and not effects.is_done
        if not path or UNKNOWN in word or may_appear or effects.is_folder(path):
            self.variables["OLDPWD"] = self.cwd or UNKNOWN
            self.cwd = path

    def push_folder(self, word: str, *, must_succeed: bool = False) -> None:
        self.pushed.append(self.cwd)
        self.change_folder(word, must_succeed=must_succeed)

    def pop_folder(self) -> None:
        if self.pushed:
            self.cwd = self.pushed.pop()

    def read(self, words: Iterable[str], *, recursive: bool = False) -> None:
        self.effects.reads += (p for p in self.paths(words) if recursive or not self.effects.is_folder(p))

    def write(self, words: Iterable[str]) -> None:
        for path in self.paths(words):
            self.effects.write(path)

    def remove(self, words: Iterable[str]) -> None:
        for path in self.paths(words):
            self.effects.remove(path)

    def make_folders(self, words: Iterable[str]) -> None:
        for path in self.paths(words):
            self.effects.make(path, is_folder=True)

    def copy(self, sources: list[str], target: str, *, move: bool = False, into: bool | None = None) -> None:
        """`into` says whether `target` is the folder to put them in. Without it, that depends on the disk."""
        effects = self.effects
        # Afterwards, a `target` that is a folder may be the copy itself, and not the place it went into.
        may_be_the_copy = into is None and effects.is_done and len(sources) == 1
        if into is None:
            into = self.is_folder(target) or len(sources) > 1
        for source in sources:
            origin = self.path(source)
            name = effects.path.basename(source.rstrip("/\\"))
            destination = self.path(f"{target}/{name}" if into and target else target)
            if may_be_the_copy and not effects.exists(destination) and not os.path.isfile(origin):
                destination = self.path(target) if UNKNOWN not in source else ""
            if destination:
                self._write_copy(destination if move and effects.is_done else origin, destination)
            if move and origin:
                effects.remove(origin)

    def _write_copy(self, origin: str, destination: str) -> None:
        effects = self.effects
        if not effects.is_folder(origin):
            effects.write(destination)
            return
        names = effects.files_in(origin)
        effects.make(destination, is_folder=True)
        for name in names:
            effects.write(effects.path.join(destination, name))


def some_of(names: str) -> str:
    """What is left of a list of names, one to a line, after a filter that is not followed."""
    start = os.path.commonprefix(names.splitlines())  # noqa: RUF071 - part of a name will do
    return start.partition(UNKNOWN)[0] + UNKNOWN
