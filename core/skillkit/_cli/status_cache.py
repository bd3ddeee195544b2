"""Answering a `status` or an `install` that has nothing to do, without planning it again.

`disk` records the paths that a plan looks at. The cache holds a hash of their whole content, taken before a
plan that found nothing to do and again after it. While that hash stays the same, so does the answer.
"""

import hashlib
import json
import os
import stat
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress

import platformdirs

from skillkit._base.disk import InputPaths, RealPaths, disk
from skillkit._sources.subtrees import subtrees

_KEPT_SECONDS = 30 * 24 * 3600
_ALWAYS_PLANNED = {"--json", "--user", "--watch", "--debug", "--verbose", "--recursive", "-r"}


class StatusCache:
    """What is known of earlier runs in one folder. `answer` is what this command would print, if known."""

    @classmethod
    def for_command(cls, arguments: list[str]) -> "StatusCache | None":
        folder, command = (arguments[1:2], arguments[2:]) if arguments[:1] == ["-C"] else (["."], arguments)
        if command[:1] in (["status"], ["install"]) and _ALWAYS_PLANNED.isdisjoint(command):
            with suppress(OSError):
                return cls(os.path.realpath(folder[0]), arguments)
        return None

    def __init__(self, folder: str, arguments: list[str]) -> None:
        self._path = os.path.join(platformdirs.user_cache_dir("skillkit"), "status", _hash(folder))
        arguments_as_paths = [
            os.path.realpath(os.path.join(folder, os.path.expanduser(word))) for word in arguments
        ]
        self._command = _hash(arguments, arguments_as_paths)
        self._root = self._before = ""
        self._input_paths: list[str] = []
        self._git_commands: list[list[str]] = []
        self._answers: dict[str, str] = {}
        with suppress(OSError, ValueError, TypeError, KeyError), open(self._path, "rb") as file:
            saved = json.load(file)
            self._before = _fingerprint(saved["root"], saved["paths"], saved["git"])
            self._root, self._input_paths, self._git_commands = saved["root"], saved["paths"], saved["git"]
            self._answers = dict(saved["answers"]) if saved["fingerprint"] == self._before else {}
        self.answer = self._answers.get(self._command)

    def save(self, root: str, inputs: InputPaths, plugins: Iterable[object], answer: str | None) -> None:
        """Record a run. Without an `answer`, or with new paths, it only prepares for the next."""
        paths = {*_paths_to_check(inputs), *_code_paths(plugins)}
        with suppress(OSError, ValueError):
            git = sorted(map(list, inputs.git_commands))
            is_known = (root, git) == (self._root, self._git_commands) and paths.issubset(self._input_paths)
            if answer and is_known and _fingerprint(root, self._input_paths, git) == self._before:
                saved = {"paths": self._input_paths, "answers": {**self._answers, self._command: answer}}
            else:
                saved = {"paths": sorted(paths), "answers": {}}
            os.makedirs(os.path.dirname(self._path), exist_ok=True)
            with open(self._path, "w", encoding="ascii") as file:  # one that is torn is ignored
                file.write(json.dumps({"root": root, "git": git, "fingerprint": self._before, **saved}))
            for entry in os.scandir(os.path.dirname(self._path)):
                if entry.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    os.unlink(entry)


def _paths_to_check(inputs: InputPaths) -> Iterator[str]:
    """What was opened counts twice: as it was spelt, and where it really lies.

    A folder that was listed is marked by a separator at its end.
    """
    real = RealPaths()
    spelt = (*inputs.looked_at, *inputs.read, *inputs.listed)
    cwd = os.getcwd()
    yield from (os.path.join(cwd, path).rstrip(os.sep) or path for path in spelt)
    yield from map(real, list(inputs.read))
    yield from (os.path.join(real(folder), "") for folder in list(inputs.listed))


def _code_paths(plugins: Iterable[object]) -> Iterator[str]:
    """What is installed, and every file of the core and the plugins: an editable install lets them change."""
    import inspect

    yield from (os.path.join(os.path.realpath(folder), "") for folder in sys.path)
    modules = filter(None, map(inspect.getmodule, plugins))
    for name in {"skillkit", "skillkit_runtime", *(module.__name__.partition(".")[0] for module in modules)}:
        package = sys.modules[name]
        if package.__file__:
            yield os.path.realpath(package.__file__)
        for root in getattr(package, "__path__", ()):
            for folder, folders, files in os.walk(os.path.realpath(root)):
                folders[:] = [name for name in folders if name != "__pycache__"]
                yield from (os.path.join(folder, name) for name in ("", *files))


def _fingerprint(root: str, paths: list[str], git_commands: list[list[str]]) -> str:
    """A path that ends in a separator is a folder that was listed."""
    real = RealPaths()
    states: list[tuple[object, ...]] = [
        (path, *_state(path, real(path.rstrip(os.sep) or path))) for path in _with_parents(paths)
    ]
    states += ((disk.git(*command),) for command in git_commands)
    return _hash(sys.executable, sys.path, os.path.expanduser("~"), root, subtrees(root), states)


def _with_parents(paths: list[str]) -> list[str]:
    found: dict[str, None] = {}
    for path in paths:
        while path not in found:
            found[path] = None
            path = os.path.dirname(path)
    return list(found)


def _state(path: str, real: str) -> Iterator[object]:
    """Nothing is opened through a link, which might lead anywhere. The real path is listed too."""
    try:
        yield from (real, os.readlink(path) if os.path.islink(path) else None)
        status = os.stat(path)
        yield status.st_mode
        if real == path and stat.S_ISREG(status.st_mode):
            with open(path, "rb") as file:
                yield hashlib.file_digest(file, "sha256").hexdigest()
        elif real + os.sep == path:  # a listed folder
            yield status.st_mtime_ns  # shows a distribution that was installed again under the same version
            yield sorted((entry.name, entry.is_symlink(), os.path.isdir(entry)) for entry in os.scandir(path))
    except OSError as error:
        yield error.errno


def _hash(*values: object) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()
