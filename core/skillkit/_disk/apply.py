"""Carrying out a plan.

New content is staged first, so a full disk stops us before anything has changed. Then the journal
records the coming lock, and each path changes by one rename. Whenever the run dies, every path is
in a state that the lock or the journal describes, so the next plan leads on from there.
"""

import errno
import os
import shutil
import sys
from contextlib import suppress
from enum import IntEnum, auto
from itertools import count
from pathlib import Path

from skillkit._base.errors import Problem, SkillkitError
from skillkit._base.paths import BACKUPS, CONFIG, LOCK, MANAGED, OWN, STATE
from skillkit._disk.changes import Change, DiskPlan
from skillkit._disk.tree import Tree, folders_of, parents


class LinksUnavailable(Exception):
    """This file system or account cannot make links. Nothing was changed."""


class WritePhase(IntEnum):
    """The order of changes: a script exists for as long as any settings file names it."""

    WRITE_CONFIG = auto()  # first, so that a bare `install` can finish what this run began
    EXCLUDE = auto()  # before there is anything to hide
    CLEAR_THE_WAY = auto()
    WRITE_OWN = auto()
    DELETE_OTHERS = auto()
    WRITE_OTHERS = auto()
    DELETE_MANAGED = auto()
    LOCK = auto()
    DELETE_CONFIG = auto()


def apply(plan: DiskPlan) -> Path | None:
    """Make the changes. Returns the folder that holds what was replaced, if anything had to be saved."""
    tree = plan.tree
    state = tree.root / tree.follow(STATE)
    stage, journal = state / "stage", tree.root / tree.locate(plan.journal)
    if not (plan.changes or plan.has_leftovers or plan.record):
        _tidy(plan, state)
        return None
    _check_unchanged(plan)
    changes = _in_order(plan)
    try:
        _stage(plan, changes, stage)
    except (OSError, LinksUnavailable):
        with suppress(OSError):
            _remove(stage)
            if not plan.history:
                _remove_state(plan, state)
        raise
    os.replace(stage / "journal", journal)
    backup = _new_backup(tree) if any(change.save for change in changes) else None
    folders: set[str] = set()
    for number, change in enumerate(changes):
        _commit(tree, change, f"{stage}/{number}", backup, folders)
    _prune(plan)
    if plan.record:
        os.replace(stage / "record", tree.root / tree.locate(plan.record[0]))
    journal.unlink()
    _remove(stage)
    _tidy(plan, state)
    return backup


def _check_unchanged(plan: DiskPlan) -> None:
    removed = {change.path.casefold() for change in plan.changes if change.after is None}
    for change in plan.changes:
        is_cleared_first = change.after and change.path.casefold() in removed
        if plan.tree.read(change.path) != change.before and not is_cleared_first:
            raise SkillkitError(
                Problem("changed after the plan was made; run the command again", change.path)
            )


def _in_order(plan: DiskPlan) -> list[Change]:
    written = {change.path for change in plan.changes if change.after}
    needed = {path.casefold() for path in folders_of(written) | written}

    def phase(change: Change) -> WritePhase:
        path = change.path
        if change.shared and path.rpartition("/")[2] == CONFIG:
            return WritePhase.WRITE_CONFIG if change.after else WritePhase.DELETE_CONFIG
        if change.shared and path.endswith("/info/exclude"):
            return WritePhase.EXCLUDE
        if change.shared and path.endswith(".lock"):
            return WritePhase.LOCK
        if change.after:
            return WritePhase.WRITE_OWN if path.startswith(OWN) else WritePhase.WRITE_OTHERS
        if not path.startswith(MANAGED):
            return WritePhase.DELETE_OTHERS
        is_in_the_way = path.casefold() in needed or not written.isdisjoint(parents(path))
        return WritePhase.CLEAR_THE_WAY if is_in_the_way else WritePhase.DELETE_MANAGED

    return sorted(plan.changes, key=phase)


def _stage(plan: DiskPlan, changes: list[Change], stage: Path) -> None:
    _remove(stage)
    stage.mkdir(parents=True)
    _write(stage / "ignore", b"*\n")
    os.replace(stage / "ignore", stage.parent / ".gitignore")
    for number, change in enumerate(changes):
        staged, after = f"{stage}/{number}", change.after
        if after is None:
            continue
        if after.kind == "link":
            _link(os.fsdecode(after.data), staged)
            continue
        if change.shared and change.before is not None:
            _write(staged, after.data, 0o600, flush=True)
            _keep_owner(plan.tree.root / change.path, staged)
            shutil.copymode(plan.tree.root / change.path, staged)
        else:
            mode = (0o777 if after.executable else 0o666) & ~after.umask
            _write(staged, after.data, mode, flush=change.shared)
    if plan.record:
        _write(stage / "record", plan.record[1], flush=True)
    locks = [*plan.history, *([plan.lock] if plan.lock else [])]
    _write(stage / "journal", b"[%s]" % b",".join(lock.encode() for lock in locks), flush=True)


def _keep_owner(original: Path, staged: Path | str) -> None:
    """Only root may give a file away. Others can at most keep its group."""
    if sys.platform != "win32":
        status = original.stat()
        with suppress(OSError):
            os.chown(staged, status.st_uid if os.geteuid() == 0 else -1, status.st_gid)


def _write(path: Path | str, data: bytes, mode: int = 0o666, *, flush: bool = False) -> None:
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        file.write(data)
        if flush:
            file.flush()
            os.fsync(file.fileno())


def _link(target: str, path: str) -> None:
    try:
        os.symlink(target.replace("/", os.sep), path, target_is_directory=True)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EIO):
            raise
        raise LinksUnavailable from error


def _commit(tree: Tree, change: Change, staged: str, backup: Path | None, folders: set[str]) -> None:
    path = tree.full(change.path)
    if change.save and backup:
        saved = backup / change.path.replace("../", "").replace(":", "").lstrip("/")
        saved.parent.mkdir(parents=True, exist_ok=True)
        if change.shared:
            shutil.copy2(path, saved)
        else:
            shutil.move(path, saved)
    if change.after is None or (change.before and change.before.kind != "file"):
        _remove(Path(path))
    if change.after is None:
        return
    folder, name = os.path.split(path)
    if folder not in folders:
        os.makedirs(folder, exist_ok=True)
        folders.add(folder)
    try:
        os.replace(staged, path)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        neighbour = Path(folder, f".{name}.skillkit")  # a rename is atomic only on one device
        _remove(neighbour)
        shutil.move(staged, neighbour)
        if change.shared and change.before:
            _keep_owner(Path(path), neighbour)
        os.replace(neighbour, path)


def _new_backup(tree: Tree) -> Path:
    backups = tree.root / tree.follow(BACKUPS)
    return next(backups / str(n) for n in count(1) if not os.path.lexists(backups / str(n)))


def _prune(plan: DiskPlan) -> None:
    folders = folders_of(plan.removed_paths) - plan.kept_folders
    for folder in sorted(folders, key=len, reverse=True):
        path = plan.tree.root / folder
        if path.is_dir() and path.resolve() == Path(os.path.normpath(path)) and not os.listdir(path):
            path.rmdir()


def _tidy(plan: DiskPlan, state: Path) -> None:
    if (plan.lock is None and not plan.keeps_state) or not plan.is_project:
        _remove_state(plan, state)


def _remove_state(plan: DiskPlan, state: Path) -> None:
    """Remove our working files, but never a backup. A state folder that is a link is not ours to empty."""
    root = plan.tree.root
    if not plan.is_project and _is_in_use(root):
        return
    if state.is_dir() and state == (root / OWN).resolve() / state.name:
        keep = ("backup", ".gitignore") if (state / "backup").exists() else ()
        for path in sorted(state.iterdir(), reverse=True):
            if path.name not in keep:
                _remove(path)
    for folder in (root / STATE, root / OWN):
        if folder.is_dir() and not folder.is_symlink() and not os.listdir(folder):
            folder.rmdir()


def _is_in_use(root: Path) -> bool:
    """Whether a project, or another lock's interrupted run, has a claim on the state folder."""
    return (root / LOCK).exists() or any(path.name != ".gitignore" for path in root.glob(f"{STATE}/*"))


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
