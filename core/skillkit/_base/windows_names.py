"""File names that Windows cannot hold. Git cannot check such a file out there either."""

import os
import re
from pathlib import Path

_DEVICE = r"(?:con|prn|aux|nul|com[1-9]|lpt[1-9]) *(?:\.[^/]*)?"
_UNUSABLE = re.compile(rf'(?:^|/){_DEVICE}(?:/|$)|[<>"|?*\\]|:(?!/)|[^/.][. ]+(?:/|$)', re.IGNORECASE)
STAND_IN_SUFFIX = ".unusable-name"
"""Marks the empty file that takes the place of such a file in a fetched source."""
CAUSE = "Windows cannot hold a file of this name"


def is_unusable(path: str) -> bool:
    """For a path with forward slashes."""
    return bool(_UNUSABLE.search(path))


def relative_path(path: Path, start: Path) -> str:
    """With forward slashes. On Windows, `os.path.relpath` alone would take aux.md for a device, and raise."""
    if path.is_relative_to(start) and ".." not in path.parts:
        return path.relative_to(start).as_posix()
    return Path(os.path.relpath(path, start)).as_posix()
