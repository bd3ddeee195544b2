"""Finding the projects of a monorepo."""

import os
from pathlib import Path

from skillkit._base.disk import disk
from skillkit._base.paths import CONFIG, LOCK, OWN
from skillkit._read.fixtures import is_test_data


def projects_in(root: Path) -> list[Path]:
    """Each folder with a skillkit.toml or a lock, but for test data and what git ignores."""
    patterns = [f"{prefix}{name}" for prefix in ("", "*/") for name in (CONFIG, LOCK)]
    listing = disk.git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *patterns)
    paths = [Path(path) for path in listing.split("\0") if path] or _walk(root)
    folders = {path.parent for path in paths if disk.exists(root / path) and not _is_passed_over(path)}
    return [root / folder for folder in sorted(folders)]


def _walk(root: Path) -> list[Path]:
    """For a folder that is no repository."""
    if disk.git(root, "rev-parse", "--git-dir"):
        return []
    found = []
    for base, folders, files in os.walk(root):
        folders[:] = [name for name in folders if not name.startswith(".") and name != "node_modules"]
        found += [Path(base, name).relative_to(root) for name in (CONFIG, LOCK) if name in files]
    return found


def _is_passed_over(path: Path) -> bool:
    return not {OWN, "node_modules"}.isdisjoint(path.parts) or is_test_data(path)
