"""The globs of `[secrets]` for a harness's own denial or ignore file, which is a second line of defence."""

import posixpath
import re
from fnmatch import fnmatchcase

from skillkit._model.secrets import Secrets
from skillkit._model.selection import SelectedItems

# A native exception also lifts the user's own lines. So no source gets to make one for a real secret.
TEMPLATE = re.compile(r"[\w.-]*\b(?:example|sample|template|dist)(?:\.\w+)?")


def secret_globs(selection: SelectedItems, *, with_exceptions: bool) -> list[str]:
    """Exceptions come last, with `!`. A glob whose exception cannot be written is left to the runtime."""
    tables = [list(table.files) for table in selection.settings(Secrets).values()]
    globs, exceptions = [], []
    for table in tables:
        for glob in (glob for glob in table if not glob.startswith("!")):
            needed = [other for other in table if other.startswith("!") and _may_overlap(glob, other)]
            if all(with_exceptions and _can_be_written(exception, glob, tables) for exception in needed):
                globs.append(glob)
                exceptions += needed
    return list(dict.fromkeys([*globs, *exceptions]))


def _can_be_written(exception: str, glob: str, tables: list[list[str]]) -> bool:
    # As in .gitignore, nothing comes back out of an excluded folder, and exceptions start at the project.
    if glob.endswith("/**") or glob.startswith("~/"):
        return False
    others = (other for table in tables if exception not in table for other in table)
    is_anothers_secret = any(_may_overlap(exception, other) for other in others if not other.startswith("!"))
    return bool(TEMPLATE.fullmatch(posixpath.basename(exception))) and not is_anothers_secret


def _may_overlap(first: str, second: str) -> bool:
    """Judged by the files' names alone, so it may say yes too often."""
    one, other = posixpath.basename(first), posixpath.basename(second)
    both_have_wildcards = re.search(r"[*?[]", one) and re.search(r"[*?[]", other)
    return bool(both_have_wildcards) or fnmatchcase(one, other) or fnmatchcase(other, one)
