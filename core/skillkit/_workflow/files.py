"""Planning for a folder that is no project, such as a packed tree: artifacts and a lock, and nothing else."""

from collections.abc import Iterable
from pathlib import Path

from skillkit._artifacts import Artifact
from skillkit._disk.lock import EMPTY, Lock, read_history
from skillkit._disk.owned import links_in
from skillkit._disk.plan import compare, rewrite
from skillkit._disk.tree import Tree
from skillkit._workflow.plan import Plan


class Destination:
    """A folder, which need not exist, with the lock `lock_path` in it."""

    def __init__(self, folder: Path, lock_path: str) -> None:
        self.lock_path = lock_path
        self.history = read_history(Tree(folder), lock_path)
        self.tree = Tree(folder, own_links=links_in(self.history))

    def plan(
        self, artifacts: Iterable[tuple[str, Artifact]], lock: Lock = EMPTY, *, links: bool = True
    ) -> Plan:
        changes = compare(self.tree, self.history, artifacts, lock, links=links)
        assert changes.lock
        changes.changes += rewrite(self.tree, self.lock_path, changes.lock.encode())
        changes.keeps_state = False
        return Plan(_disk=changes)
