"""Locks and processes. A lock is the kernel's, so it ends with its holders: a crash or a reboot frees it."""

from __future__ import annotations

import os
import subprocess
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

if sys.platform == "win32":
    import msvcrt
    import time

    def _acquire(descriptor: int, wait: bool) -> bool:
        while True:
            try:
                msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
                return True
            except PermissionError:
                if not wait:
                    return False
                time.sleep(0.02)

    APART: dict[str, Any] = {
        "creationflags": subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    }

    def sharing(lock: int) -> dict[str, Any]:
        return {}

    def end_group(leader: int) -> None:
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(leader)], capture_output=True, check=False)

else:
    import fcntl

    def _acquire(descriptor: int, wait: bool) -> bool:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        except BlockingIOError:
            return False
        return True

    APART: dict[str, Any] = {"start_new_session": True}

    def sharing(lock: int) -> dict[str, Any]:
        """The options with which a child holds the lock too."""
        return {"pass_fds": [lock]}

    def end_group(leader: int) -> None:
        """Only ever for the caller's own group or its child's, never for a number that was stored."""
        try:  # noqa: SIM105 - contextlib is slow to import
            os.killpg(leader, 9)
        except (ProcessLookupError, PermissionError):  # macOS refuses when only zombies are left
            pass


def hold(path: str) -> int:
    """Wait for the lock. Closing the descriptor gives it up."""
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    _acquire(descriptor, True)
    return descriptor


def is_held(path: str) -> bool:
    try:
        descriptor = os.open(path, os.O_RDWR)
    except FileNotFoundError:
        return False
    try:
        return not _acquire(descriptor, False)
    finally:
        os.close(descriptor)
