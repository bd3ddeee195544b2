"""What git knows of a project's files. Outside a repository, it knows nothing."""

import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from skillkit._base.disk import disk
from skillkit._base.errors import Unreadable
from skillkit._base.paths import LOCK
from skillkit._disk.lock import Lock, decode_lock
from skillkit._disk.tree import digest
from skillkit_runtime.processes import git_output

_IN_PROGRESS = ("MERGE_HEAD", "REBASE_HEAD", "CHERRY_PICK_HEAD")
_MOST_VERSIONS = 10


def top_folder(root: Path) -> Path | None:
    """The nearest folder that holds `.git`, from `root` upwards."""
    return next((folder for folder in (root, *root.parents) if disk.exists(folder / ".git")), None)


def is_in_repository(root: Path) -> bool:
    return top_folder(root) is not None


def tracked(root: Path, paths: Collection[str]) -> set[str]:
    """Those of `paths` that are in git's index."""
    folders = sorted({path.partition("/")[0] for path in paths})
    if not folders:
        return set()
    listing = disk.git(root, "--literal-pathspecs", "ls-files", "-z", "--", *folders)
    return set(listing.split("\0")).intersection(paths)


def ignoring_rule(root: Path, path: str) -> tuple[str, str]:
    """The file and the pattern by which git ignores `path`, or two empty strings."""
    answer = disk.git(root, "check-ignore", "--verbose", "--", path).partition("\t")[0]
    place, _, pattern = answer.rpartition(":")
    return ("", "") if pattern.startswith("!") else (place.rpartition(":")[0], pattern)


def ignoring_rules(root: Path, paths: Collection[str]) -> dict[str, tuple[str, str]]:
    """`ignoring_rule` for many paths, also tracked ones. The status cache does not repeat this."""
    command = ("check-ignore", "--verbose", "--no-index", "-z", "--stdin")
    fields = git_output(str(root), *command, stdin="".join(f"./{path}\0" for path in paths)).split("\0")
    rules = zip(fields[0::4], fields[2::4], fields[3::4], strict=False)
    return {path[2:]: (file, pattern) for file, pattern, path in rules if not pattern.startswith("!")}


def before_the_merge(root: Path, path: str) -> bytes | None:
    """The common ancestor of a file that has a conflict: empty if both sides added it, else None."""
    stages = [line.split()[2] for line in disk.git(root, "ls-files", "--unmerged", "--", path).splitlines()]
    if not stages:
        return None
    return _content(root, ":1", path) if "1" in stages else b""


def merge_commits(root: Path) -> list[str]:
    """The commits of a merge that is under way, or that was the last to change the lock."""
    if incoming := disk.git(root, "rev-list", "--no-walk", "--ignore-missing", *_IN_PROGRESS, "--").split():
        return ["HEAD", *incoming]
    commit, *parents = _lock_commits(root) or [""]
    if len(parents) < 2:
        return []
    is_as_merged = not disk.exists(root / LOCK) or digest(disk.read(root / LOCK)) == digest(
        _content(root, commit, LOCK)
    )
    return parents if is_as_merged else []


def locks_of_ancestor(root: Path, commits: list[str]) -> list[Lock]:
    ancestor = git_output(str(root), "merge-base", "--octopus", *commits).strip()
    return locks_at(root, ancestor) if ancestor else []


def last_committed_locks(root: Path) -> list[Lock]:
    """The lock at HEAD or, if it was deleted by a commit, before that."""
    parents = _lock_commits(root)[1:]
    return locks_at(root, "HEAD") or [lock for parent in parents for lock in locks_at(root, parent)]


def recent_locks(root: Path) -> list[Lock]:
    commits = git_output(str(root), "rev-list", "--full-history", f"-{_MOST_VERSIONS}", "HEAD", "--", LOCK)
    return [lock for commit in commits.split() for lock in locks_at(root, commit)]


def locks_at(root: Path, commit: str) -> list[Lock]:
    with suppress(Unreadable):
        return decode_lock(_content(root, commit, LOCK))
    return []


def _lock_commits(root: Path) -> list[str]:
    """The last commit that changed the lock, and then its parents."""
    command = ("log", "--no-show-signature", "--no-follow", "--full-history", "-1", "--format=%H %P")
    return disk.git(root, *command, "--", LOCK).split()


def _content(root: Path, revision: str, path: str) -> bytes:
    """The status cache need not repeat this: it asks which commits there are, and they never change."""
    return os.fsencode(git_output(str(root), "cat-file", "blob", f"{revision}:./{path}"))
