"""A plan for the disk: what differs between the wanted state and what is there."""

from dataclasses import dataclass, field

from skillkit._base.disk import disk
from skillkit._base.errors import Problem
from skillkit._base.paths import STATE
from skillkit._disk.lock import JOURNAL, Lock
from skillkit._disk.tree import Content, Tree


@dataclass(frozen=True)
class Change:
    """One path to create, update or delete."""

    path: str
    before: Content | None
    after: Content | None
    save: bool = False
    """What is there now is the user's, so it is kept in a backup."""
    shared: bool = False
    """The file is not ours alone, so it keeps its permissions and is flushed to the disk."""

    @property
    def only_adds_run_bit(self) -> bool:
        before, after = self.before, self.after
        if not (before and after and after.executable) or before.executable:
            return False
        return before.fingerprint == after.fingerprint

    @property
    def action(self) -> str:
        if self.before is None:
            return "create"
        return "delete" if self.after is None else "update"


@dataclass
class DiskPlan:
    """All that `apply` needs. `conflicts` say why some of the changes need force."""

    tree: Tree
    history: list[Lock]
    lock: Lock | None = None
    changes: list[Change] = field(default_factory=list)
    conflicts: list[Problem] = field(default_factory=list)
    removed_paths: set[str] = field(default_factory=set)
    """Paths that we no longer use, whose folders may now be empty."""
    kept_folders: set[str] = field(default_factory=set)
    """Folders of the user's, which stay even if they become empty."""
    is_project: bool = True
    """A project keeps its state folder, for the runtime. Any other plan removes it, unless it is in use."""
    keeps_state: bool = False
    """The runtime stays, and needs the state folder, though there is no lock any more."""
    journal: str = JOURNAL
    record: tuple[str, bytes] | None = None
    """The path and the content of the local record, if it is to be written."""
    private_paths: set[str] = field(default_factory=set)
    """The paths that git is not to see."""

    def __post_init__(self) -> None:
        self.was_interrupted = disk.exists(self.tree.root / self.journal)
        self.has_leftovers = self.was_interrupted or disk.exists(self.tree.root / STATE / "stage")
