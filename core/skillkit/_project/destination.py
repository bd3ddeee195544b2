"""Planning for a folder that is no project, such as a packed tree: artifacts and a lock, and nothing else."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

from skillkit._base.errors import Problem, UsageError
from skillkit._base.paths import LOCK, STATE
from skillkit._disk.changes import DiskPlan
from skillkit._disk.lock import EMPTY, Lock, read_lock_and_journal
from skillkit._disk.owned import links_in
from skillkit._disk.plan import compare, plan_unrecorded_write
from skillkit._disk.tree import Tree
from skillkit._model.artifacts import Artifact
from skillkit._project.plan import InternalPlan


class Destination:
    """A folder, which need not exist, with the lock `lock_path` in it."""

    def __init__(self, folder: Path, lock_path: str) -> None:
        self.lock_path = lock_path
        self.history = read_lock_and_journal(Tree(folder), lock_path, _journal(lock_path))
        self.tree = Tree(folder, own_links=links_in(self.history))

    def plan(
        self, artifacts: Iterable[tuple[str, Artifact]], lock: Lock = EMPTY, *, links: bool = True
    ) -> InternalPlan:
        changes = compare(self.tree, self.history, artifacts, lock, links=links)
        assert changes.lock
        changes.changes += plan_unrecorded_write(self.tree, self.lock_path, changes.lock.encode())
        return InternalPlan(disk=_outside_a_project(changes, self.lock_path))

    def removal(self) -> DiskPlan:
        """The changes that remove all that we wrote, and the lock."""
        changes = compare(self.tree, self.history, (), None)
        changes.changes += plan_unrecorded_write(self.tree, self.lock_path, None)
        return _outside_a_project(changes, self.lock_path)


def plan_files(folder: Path, artifacts: Iterable[Artifact], lock_path: str | None) -> InternalPlan:
    wanted = [("", artifact) for artifact in artifacts]
    if folder.exists() and not folder.is_dir():
        raise UsageError(Problem("is not a folder", str(folder)))
    if lock_path is not None:
        _check_lock_path(lock_path, {artifact.path for _, artifact in wanted})

    def changes(*, links: bool) -> DiskPlan:
        if lock_path is None:
            return _outside_a_project(compare(Tree(folder), [], wanted, None, links=links), "")
        destination = Destination(folder, lock_path)
        return destination.plan(wanted, links=links).disk if wanted else destination.removal()

    return InternalPlan(disk=changes(links=True), with_copies=lambda: changes(links=False))


def _check_lock_path(path: str, taken: set[str]) -> None:
    if not path.endswith(".lock"):
        raise UsageError(Problem("a lock's name must end in .lock", path))
    if Path(path).name == LOCK:
        raise UsageError(Problem("is the name of a project's own lock; choose another", path))
    if path in taken:
        raise UsageError(Problem("is wanted both as the lock and as a file", path))


def _outside_a_project(changes: DiskPlan, lock_path: str) -> DiskPlan:
    return replace(changes, is_project=False, journal=_journal(lock_path))


def _journal(lock_path: str) -> str:
    """One for each lock, or what an interrupted run wrote would be taken for another's, and deleted."""
    return f"{STATE}/{quote(lock_path, safe='')}.journal.json"
