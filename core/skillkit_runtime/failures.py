"""A short log of the runtime's failures, for `skillkit doctor`. They block nothing, and are easily missed.

This module must work when nothing else does: it imports none of ours, and runs on a Python that is too old.
"""

import json
import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FILE_NAME = "failures.jsonl"
FORMAT = 1
_MOST_ENTRIES = 20
_MOST_CHARACTERS = 500


def record(state: str, source: str, message: str) -> None:
    """Log what went wrong in `source`, such as a harness or a hook. A repeated failure takes one entry."""
    message = message[:_MOST_CHARACTERS]
    others = [entry for entry in read(state) if (entry["source"], entry["message"]) != (source, message)]
    newest = {"format": FORMAT, "time": int(time.time()), "source": source, "message": message}
    path = os.path.join(state, FILE_NAME)
    draft = f"{path}.{os.getpid()}"
    try:
        with open(draft, "w", encoding="utf-8") as file:
            file.writelines(json.dumps(entry) + "\n" for entry in [*others, newest][-_MOST_ENTRIES:])
        os.replace(draft, path)
    except OSError:  # `doctor` reports a state folder that cannot be written
        if os.path.exists(draft):
            os.unlink(draft)


def record_error(state: str, source: str, error: BaseException) -> None:
    place = ""
    step = error.__traceback__
    while step:
        place = f" at {os.path.basename(step.tb_frame.f_code.co_filename)}:{step.tb_lineno}"
        step = step.tb_next
    message = f"{type(error).__name__}{place}: {error}"
    record(state, source, message)
    print(f"skillkit: the call goes on unchecked: {message}", file=sys.stderr)


def record_withheld(state: str, error: Exception) -> str:
    """Returns the text to show in place of an output. Another's error is not quoted: it may hold a secret."""
    is_ours = type(error) in (TimeoutError, ValueError) or isinstance(error, OSError)
    cause = str(error) if is_ours else type(error).__name__
    record(state, "secrets", f"output was withheld: {cause}")
    return (
        f"[skillkit withheld this output, since it could not hide the secrets in it: {cause}. Tell the user.]"
    )


def read(state: str) -> "list[dict[str, Any]]":
    """The entries, oldest first. Lines that are damaged or of another format are passed over."""
    try:
        with open(os.path.join(state, FILE_NAME), "rb") as file:
            lines = file.readlines()
    except OSError:
        return []
    entries = []
    for line in lines:
        try:
            entry = json.loads(line)
            if entry["format"] == FORMAT and entry["time"] > 0 and entry["source"] and entry["message"]:
                entries.append(entry)
        except (ValueError, LookupError, TypeError):
            continue
    return entries
