"""Finding a project's secret files.

A file may appear at any time, and a walk of the project is too slow for every call. So the state folder
keeps what each folder held, and only a folder whose time of change differs is listed again.
"""

from __future__ import annotations

import json
import os
import time

from skillkit_runtime import Json
from skillkit_runtime.index import matches
from skillkit_runtime.memory import Memory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FORMAT = 1
MOST_FOLDERS = 50_000
_PASSED_OVER = {
    ".git",
    ".hg",
    ".svn",
    "node_modules",
    ".venv",
    "venv",
    "site-packages",
    "__pycache__",
    ".tox",
}
_OUR_FOLDERS = (".skillkit/state/bytecode/", ".skillkit/state/sessions/")
_CLOCK_STEP = 2 * 10**9  # A change within it may leave a folder's time as it was.


def is_secret(settings: Json, path: str, ignore_case: bool = False) -> bool:
    """`path` is relative to the project, or starts with `~/`."""
    rows = settings["in_home" if path.startswith("~/") else "in_project"]
    return bool(matches(rows, [path], ignore_case))


def in_home(settings: Json) -> list[str]:
    if not settings["in_home"]:
        return []
    import glob

    home = os.path.join(os.path.expanduser("~"), "")
    patterns = (row[2] for row in settings["in_home"] if not row[2].startswith("!"))
    found = (path for text in patterns for path in glob.glob(glob.escape(home) + text[2:], recursive=True))
    return [path for path in found if is_secret(settings, "~/" + path[len(home) :].replace(os.sep, "/"))]


def in_project(settings: Json, root: str, state: str, ignore_case: bool, deadline: float) -> list[str]:
    """Absolute paths. Raises `TimeoutError` at the deadline, and the next call goes on from there."""
    if not settings["in_project"]:
        return []
    cache = _Cache(state, root, [settings["in_project"], ignore_case])
    base, folders, found = os.path.join(root, ""), [""], []
    listings: dict[str, list[Any]] = {}
    try:
        for folder in folders:
            try:
                changed = os.stat(base + folder).st_mtime_ns
                known = cache.listings.get(folder)
                if not known or known[0] != changed:
                    if time.monotonic() > deadline or len(folders) > MOST_FOLDERS:
                        raise TimeoutError
                    known = _listing(settings, base, folder, changed, ignore_case)
            except (FileNotFoundError, NotADirectoryError, PermissionError):
                continue
            listings[folder] = known
            _, subfolders, secret_files = known
            folders += subfolders
            found += secret_files
    except TimeoutError:
        cache.save({**cache.listings, **listings})
        raise TimeoutError(f"{root} has too many folders to search for secret files") from None
    cache.save(listings)
    return [base + path for path in found]


def _listing(settings: Json, base: str, folder: str, changed: int, ignore_case: bool) -> list[Any]:
    """Its time of change, its folders, and its secret files. A time of 0 has it listed again."""
    inner, files = [], []
    for entry in os.scandir(base + folder):
        path = folder + entry.name
        if not entry.is_dir(follow_symlinks=False):
            if is_secret(settings, path, ignore_case):
                files.append(path)
        elif entry.name not in _PASSED_OVER and f"{path}/" not in _OUR_FOLDERS:
            inner.append(f"{path}/")
    is_settled = time.time_ns() - changed > _CLOCK_STEP
    return [changed if is_settled else 0, inner, files]


class _Cache:
    def __init__(self, state: str, root: str, made_with: list[object]) -> None:
        self._memory = Memory(state, f"secret files in {root}")
        self._header = {"format": FORMAT, "made_with": made_with}
        self.listings: dict[str, Any] = {}
        try:
            saved = json.loads(self._memory.read("folders.json") or "")
            if saved["header"] == self._header:
                self.listings = saved["listings"]
        except (ValueError, LookupError, TypeError):  # It is missing, or another call is writing it.
            pass

    def save(self, listings: dict[str, Any]) -> None:
        if listings != self.listings:
            self._memory.replace("folders.json", json.dumps({"header": self._header, "listings": listings}))
