"""Counting, on this machine, the conversations in which each skill and rule was loaded.

Each count is the length of a file that is named after the item, since appending a byte needs no lock. Nothing
else is kept: no prompt, no path and no file's content.
"""

from __future__ import annotations

import os

from skillkit_runtime.call import Call

LOADED = "loaded"
SUGGESTED = "suggested"
_FOLDER = "usage-1"
"""The number is the version of the format."""


def count(call: Call, what: str, id: str) -> None:
    """`what` is `LOADED` or `SUGGESTED`."""
    if not call.memory.first_time(f"{what} {id}"):
        return
    path = _file(call.state, what, id)
    try:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "ab") as file:
            file.write(b".")
    except OSError:
        pass  # a read-only checkout counts nothing


def counted(state: str, what: str, id: str) -> tuple[int, float | None]:
    """The count, and the time at which it last grew."""
    try:
        status = os.stat(_file(state, what, id))
    except FileNotFoundError:
        return 0, None
    return status.st_size, status.st_mtime


def _file(state: str, what: str, id: str) -> str:
    return os.path.join(state, _FOLDER, what, *id.split("/"))
