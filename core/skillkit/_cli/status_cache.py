"""Answering a `status` or an `install` that has nothing to do, without planning it again.

A plan says which paths it consulted. A receipt holds a hash of their whole content, taken before a plan
that found nothing to do and again after it. While that hash stays the same, so does the answer.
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

from skillkit._base.real_paths import RealPaths
from skillkit._sources.subtrees import subtrees

_KEPT_SECONDS = 30 * 24 * 3600
_ALWAYS_PLANNED = {"--json", "--user", "--watch", "--debug"}


class Receipt:
    """What is known of earlier runs in one folder. `answer` is what this command would print, if known."""

    @classmethod
    def for_command(cls, arguments: list[str]) -> "Receipt | None":
        folder, command = (arguments[1:2], arguments[2:]) if arguments[:1] == ["-C"] else (["."], arguments)
        if command[:1] in (["status"], ["install"]) and _ALWAYS_PLANNED.isdisjoint(command):
            with suppress(OSError):
                return cls(os.path.realpath(folder[0]), arguments)
        return None

    def __init__(self, folder: str, arguments: list[str]) -> None:
        self._path = os.path.join(platformdirs.user_cache_dir("skillkit"), "receipts", _hash(folder))
        meanings = [os.path.realpath(os.path.join(folder, os.path.expanduser(word))) for word in arguments]
        self._command = _hash(arguments, meanings)
        self._inputs: tuple[str, list[str]] | None = None
        self._before = ""
        self._answers: dict[str, str] = {}
        with suppress(OSError, ValueError, TypeError, KeyError), open(self._path, "rb") as file:
            saved = json.load(file)
            self._inputs = (saved["root"], saved["paths"])
            self._before = _fingerprint(*self._inputs)
            self._answers = dict(saved["answers"]) if saved["fingerprint"] == self._before else {}
        self.answer = self._answers.get(self._command)

    def keep(self, root: str, consulted: Iterable[str], answer: str | None) -> None:
        """Record a run. Without an `answer`, or with new paths, it only prepares for the next."""
        inputs = (root, sorted({*consulted, *(os.path.join(os.path.realpath(p), "") for p in sys.path)}))
        with suppress(OSError, ValueError):
            held_still = answer and inputs == self._inputs and _fingerprint(*inputs) == self._before
            answers = {**self._answers, self._command: answer} if held_still else {}
            saved = {"root": root, "paths": inputs[1], "fingerprint": self._before, "answers": answers}
            os.makedirs(os.path.dirname(self._path), exist_ok=True)
            with open(self._path, "w", encoding="ascii") as file:  # one that is torn is ignored
                file.write(json.dumps(saved))
            for entry in os.scandir(os.path.dirname(self._path)):
                if entry.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    os.unlink(entry)


def _fingerprint(root: str, paths: list[str]) -> str:
    """A path that ends in a separator is a folder that was listed."""
    real = RealPaths()
    states = [(path, *_state(path, real(path.rstrip(os.sep) or path))) for path in _with_parents(paths)]
    return _hash(sys.executable, sys.path, os.path.expanduser("~"), root, subtrees(root), states)


def _with_parents(paths: list[str]) -> list[str]:
    found: dict[str, None] = {}
    for path in paths:
        while path not in found:
            found[path] = None
            path = os.path.dirname(path)
    return list(found)


def _state(path: str, real: str) -> Iterator[object]:
    """Nothing is opened through a link, which might lead anywhere. A plan names the real path too."""
    try:
        yield from (real, os.readlink(path) if os.path.islink(path) else None)
        status = os.stat(path)
        yield status.st_mode
        if real == path and stat.S_ISREG(status.st_mode):
            with open(path, "rb") as file:
                yield hashlib.file_digest(file, "sha256").hexdigest()
        elif real + os.sep == path:
            yield status.st_mtime_ns  # shows a distribution that was installed again under the same version
            yield sorted((entry.name, entry.is_symlink(), os.path.isdir(entry)) for entry in os.scandir(path))
    except OSError as error:
        yield error.errno


def _hash(*values: object) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()
