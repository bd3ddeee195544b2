"""Comparing three states of every path: wanted, last written, and on disk."""

import os
import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from functools import cache

from skillkit._base.disk import disk
from skillkit._base.errors import NOTHING_WRITTEN, Problem, SkillkitError, Unreadable
from skillkit._base.paths import OWN
from skillkit._base.text import NOTICE_START
from skillkit._disk import documents
from skillkit._disk.changes import Change, DiskPlan
from skillkit._disk.lock import EMPTY, Document, Lock
from skillkit._disk.merge_resolution import resolved_side
from skillkit._disk.owned import Owned, OwnedDocument
from skillkit._disk.tree import Content, Tree, folders_of
from skillkit._disk.wanted import Wanted, merge
from skillkit._formats.editors.base import Address
from skillkit._formats.merge_conflicts import UNRESOLVED, conflict_line
from skillkit._model.artifacts import Artifact

# An adopted edit changes this comment, which is no reason for a backup.
NOTICE = re.compile(rf"(?m)^# {NOTICE_START} .*\n".encode())


def compare(
    tree: Tree,
    history: list[Lock],
    artifacts: Iterable[tuple[str, Artifact]],
    lock: Lock | None,
    *,
    links: bool = True,
    to_remove: Collection[str] = (),
    earlier_locks: Callable[[], list[Lock]] = list,
) -> DiskPlan:
    """Plan the way to `artifacts`, and complete `lock` to describe it.

    `to_remove` are files of the user's that they have asked us to take away. `earlier_locks` can
    show that what looks like the user's own copy of something is ours, and came by a merge.
    """
    planner = _Planner(DiskPlan(tree, history), merge(tree, artifacts, links=links), to_remove, earlier_locks)
    return planner.plan(lock)


def plan_unrecorded_write(
    tree: Tree, path: str, data: bytes | None, *, executable: bool = False
) -> list[Change]:
    """The change, if any, to a file that needs no record: the lock itself, or one written for the user."""
    located = tree.follow(path)
    before, after = tree.read(located), None if data is None else Content("file", data, executable)
    if (before and before.fingerprint) == (after and after.fingerprint):
        return []
    return [Change(located, before, after, shared=True)]


def keep_edited_files(plan: DiskPlan, paths: Collection[str]) -> None:
    """Take these paths out of the plan. They keep their old records, so they still count as edited."""
    if not (paths and plan.lock):
        return
    plan.changes = [change for change in plan.changes if change.path not in paths]
    plan.conflicts = [problem for problem in plan.conflicts if problem.path not in paths]
    old, new = plan.history[-1] if plan.history else EMPTY, plan.lock
    files = {path: fingerprint for path, fingerprint in new.files.items() if path not in paths}
    files |= {path: fingerprint for path, fingerprint in old.files.items() if path in paths}
    documents = {path: record for path, record in new.documents.items() if path not in paths}
    documents |= {path: record for path, record in old.documents.items() if path in paths}
    plan.lock = replace(new, files=files, documents=documents)


class _Planner:
    def __init__(
        self,
        result: DiskPlan,
        wanted: Wanted,
        to_remove: Collection[str],
        earlier_locks: Callable[[], list[Lock]],
    ) -> None:
        self.owned_earlier = cache(lambda: Owned(result.tree, earlier_locks()))
        self.result = result
        self.tree = result.tree
        self.wanted = wanted
        self.owned = Owned(self.tree, result.history)
        self.to_remove = to_remove
        self.problems = wanted.problems + self.owned.problems
        self.case_renamed = self._find_case_renamed()
        self.files: dict[str, str] = {}
        self.documents: dict[str, Document] = {}

    def plan(self, lock: Lock | None) -> DiskPlan:
        result, wanted, owned = self.result, self.wanted, self.owned
        shared = wanted.documents.keys() | owned.documents.keys()
        for path in sorted(wanted.files.keys() | owned.files.keys() | set(self.to_remove)):
            self._plan_file(path)
        for path in sorted(shared):
            self._plan_document(path)
        in_use = self.files.keys() | self.documents.keys()
        known = owned.files.keys() | owned.documents.keys()
        folders = folders_of(in_use)
        self._plan_folders(folders, known)
        if self.problems:
            raise SkillkitError(*self.problems, *result.conflicts, remedy=NOTHING_WRITTEN)
        result.removed_paths = (known | set(self.to_remove)) - in_use
        if lock:
            empty = tuple(sorted(result.kept_folders & folders))
            result.lock = replace(lock, files=self.files, documents=self.documents, empty_folders=empty)
        return result

    def _find_case_renamed(self) -> set[str]:
        """Wanted paths that, on a disk that ignores letter case, lead to a file of ours that is to go."""
        unwanted = {path.casefold(): path for path in self.owned.files.keys() - self.wanted.files.keys()}
        case_renamed = set()
        for path in self.wanted.files if unwanted else ():
            old = unwanted.get(path.casefold())
            if old and self.tree.is_one_file(old, path):
                case_renamed.add(path)
                self.owned.files[old] |= self.owned.files.get(path, set())  # from an interrupted run
        return case_renamed

    def _plan_file(self, path: str) -> None:
        """Equal content needs no write, and is ours only if a lock says so.

        Other content is replaced. Unless we wrote it, that is a conflict, and it is backed up.
        """
        wanted = self.wanted.files.get(path)
        found = None if path in self.case_renamed else self.tree.read(path)
        if found and wanted and found.kind == wanted.kind and _same(found, wanted):
            is_known = path in self.owned.files or path in self.to_remove or path.startswith(OWN)
            if is_known or self.owned_earlier().wrote(path, found):
                self.files[path] = wanted.fingerprint  # else the user's own copy serves, and stays theirs
                if found.executable != wanted.executable and os.name != "nt":
                    self.result.changes.append(Change(path, found, wanted))
            return
        if wanted:
            self.files[path] = wanted.fingerprint
        if found is None or (found.kind == "folder" and not wanted):
            if wanted:
                self.result.changes.append(Change(path, None, wanted))
            return
        if found.kind == "folder":
            inside = self.tree.files_in(path)
            is_ours = all(file in self.owned.files or file in self.to_remove for file in inside)
        else:
            is_ours = self.owned.wrote(path, found)
        if not (is_ours or path in self.to_remove or self.owned.is_merged(path, found)):
            cause = documents.EDITED if path in self.owned.files else documents.NOT_OURS
            self.result.conflicts.append(Problem(cause, path))
        needs_backup = not is_ours and not (wanted and _differ_only_in_notice(found, wanted))
        self.result.changes.append(Change(path, found, wanted, save=needs_backup))

    def _plan_document(self, path: str) -> None:
        wanted, owned = self.wanted.documents.get(path, {}), self.owned.documents.get(path, OwnedDocument())
        found = None if path in self.to_remove else self.tree.read(path)
        side = found and resolved_side(self.tree, path, found, owned)

        def wrote_before(address: Address, digest: str) -> bool:
            return digest in self.owned_earlier().documents[path].parts[address]

        try:
            revision = documents.revise(path, side or found, wanted, owned, wrote_before)
        except Unreadable as error:
            line = conflict_line(found.data.decode(errors="replace")) if found else 0
            self.problems.append(Problem(UNRESOLVED, path, line) if line else error.at(path))
            return
        if found and side:
            revision = _after_resolving(revision, Change(path, found, side, save=True, shared=True))
        self.result.conflicts += revision.conflicts
        if revision.change:
            self.result.changes.append(revision.change)
        if revision.record:
            self.documents[path] = revision.record

    def _plan_folders(self, folders: set[str], known: set[str]) -> None:
        """Find files where folders are needed, and the empty folders that are the user's."""
        self.result.kept_folders = set(self.owned.empty_folders)
        familiar = folders_of(known) | {OWN}
        for folder in sorted(folders - known - set(self.to_remove)):
            if (found := self.tree.read(folder)) is None:
                continue
            if found.kind != "folder":
                self.result.conflicts.append(Problem("is a file, where a folder is needed", folder))
                self.result.changes.append(Change(folder, found, None, save=True))
            elif folder not in familiar and not disk.entries(self.tree.root / folder):
                self.result.kept_folders.add(folder)


def _after_resolving(revision: documents.Revision, resolving: Change) -> documents.Revision:
    """The backup holds both sides, so nothing in either stands in the way."""
    change = replace(resolving, after=revision.change.after) if revision.change else resolving
    return documents.Revision(change, revision.record)


def _same(found: Content, wanted: Content) -> bool:
    return found.data == wanted.data or found.fingerprint == wanted.fingerprint


def _differ_only_in_notice(found: Content, wanted: Content) -> bool:
    return found.kind == wanted.kind == "file" and NOTICE.sub(b"", found.data) == NOTICE.sub(b"", wanted.data)
