"""Exclusive file locks between processes. The kernel frees one when its holders exit, also in a crash."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

if sys.platform == "win32":
    import msvcrt
    import time

    _LOCKED_BYTE = 1 << 30  # Beyond the file's content, since others cannot read a locked byte.

    def _lock(descriptor: int, wait: bool) -> bool:
        os.lseek(descriptor, _LOCKED_BYTE, os.SEEK_SET)
        while True:
            try:
                msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
                return True
            except PermissionError:
                if not wait:
                    return False
                time.sleep(0.02)

else:
    import fcntl

    def _lock(descriptor: int, wait: bool) -> bool:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True


def acquire(path: str | os.PathLike[str], flags: int = os.O_RDWR | os.O_CREAT) -> int:
    """Open `path` with `flags` and wait for its lock. Closing the returned descriptor releases it."""
    descriptor = os.open(path, flags, 0o600)
    try:
        _lock(descriptor, wait=True)
    except BaseException:
        os.close(descriptor)
        raise
    return descriptor


@contextmanager
def holding(path: str | os.PathLike[str], flags: int = os.O_RDWR | os.O_CREAT) -> Iterator[None]:
    descriptor = acquire(path, flags)
    try:
        yield
    finally:
        os.close(descriptor)


def is_held(path: str | os.PathLike[str]) -> bool:
    try:
        with open(path, "r+b") as file:
            return not _lock(file.fileno(), wait=False)
    except FileNotFoundError:
        return False
