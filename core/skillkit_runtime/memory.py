"""What a conversation has been told. One file for each fact, since creating a file is atomic.

The state folder may be read-only or full. Then nothing is remembered, and no method raises.
"""

from __future__ import annotations

import os
import time

_KEPT_SECONDS = 30 * 24 * 3600
_FACT_PREFIX = "told-"
_PRIME = 0x6A09E667F3BCC908B2FB1366EA957D67


class Memory:
    def __init__(self, state: str, session: str, subagent: str = "") -> None:
        self._sessions = os.path.join(state, "sessions")
        self.folder = os.path.join(self._sessions, _file_name(f"{session} {subagent}"))

    def first_time(self, fact: str) -> bool:
        """Record `fact`, and return whether it is new. Of concurrent callers, exactly one gets True."""
        try:
            self._create(_file_of_fact(fact), os.O_EXCL)
        except FileExistsError:
            return not self.knows(fact)  # a file may stand where a folder should
        except OSError:
            pass  # with nowhere to remember it, twice is better than never
        return True

    def knows(self, fact: str) -> bool:
        return os.path.exists(os.path.join(self.folder, _file_of_fact(fact)))

    def forget_if_before(self, fact: str, nanoseconds: int) -> None:
        """Forget a fact that was told before that time, unless the time is yet to come."""
        name = _file_of_fact(fact)
        try:
            told = os.stat(os.path.join(self.folder, name)).st_mtime_ns
        except OSError:
            return
        if told < nanoseconds <= time.time_ns():
            self.delete(name)

    def forget(self) -> None:
        """Forget all facts. A compaction may have removed them from the conversation."""
        try:
            names = os.listdir(self.folder)
        except OSError:
            return
        for name in names:
            if name.startswith(_FACT_PREFIX):
                self.delete(name)

    def append(self, name: str, text: str) -> bool:
        """Returns whether it was kept, as does `replace`."""
        return self._write(name, os.O_APPEND, text)

    def replace(self, name: str, text: str) -> bool:
        return self._write(name, os.O_TRUNC, text)

    def read(self, name: str) -> str | None:
        try:
            with open(os.path.join(self.folder, name), "rb") as file:
                return file.read().decode("utf-8", "surrogateescape")
        except OSError:
            return None

    def delete(self, name: str) -> None:
        try:  # noqa: SIM105 - contextlib is slow to import
            os.unlink(os.path.join(self.folder, name))
        except OSError:
            pass

    def _write(self, name: str, flag: int, text: str) -> bool:
        try:
            self._create(name, flag, text.encode("utf-8", "surrogateescape"))
        except OSError:
            return False
        return True

    def _create(self, name: str, flag: int, data: bytes = b"") -> None:
        if not os.path.isdir(self.folder):
            os.makedirs(self.folder, exist_ok=True)
            self._drop_old_sessions()
        flags = os.O_WRONLY | os.O_CREAT | flag | getattr(os, "O_BINARY", 0)
        descriptor = os.open(os.path.join(self.folder, name), flags, 0o600)
        with open(descriptor, "wb") as file:
            file.write(data)

    def _drop_old_sessions(self) -> None:
        for entry in os.scandir(self._sessions):
            if entry.stat(follow_symlinks=False).st_mtime < time.time() - _KEPT_SECONDS:
                import shutil

                shutil.rmtree(entry.path, ignore_errors=True)


def _file_of_fact(fact: str) -> str:
    return _FACT_PREFIX + _file_name(fact)


def _file_name(text: str) -> str:
    """A 127-bit hash, without the cost of importing hashlib."""
    return format(int.from_bytes(text.encode("utf-8", "surrogatepass"), "big") % _PRIME, "x")
