"""Folders that are costly to fill, which parallel workers share."""

import os
import sys


def filled_once(folder, fill):
    """Call `fill(folder)` unless that has been done. Other processes wait for the one that does it."""
    import fcntl  # Windows has none, and must still be able to load this module.

    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "installed").exists():
            fill(folder)
            (folder / "installed").touch()
    return folder


def once_per_run(tmp_path_factory, name, fill):
    """A temporary folder that `fill` fills once for all workers. On Windows each worker fills its own."""
    if sys.platform == "win32" or "PYTEST_XDIST_WORKER" not in os.environ:
        folder = tmp_path_factory.mktemp(name)
        fill(folder)
        return folder
    return filled_once(tmp_path_factory.getbasetemp().parent / name, fill)
