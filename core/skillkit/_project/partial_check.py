"""Checking a project without the plugins of some of its harnesses.

What is generated depends on all the harnesses together, so it cannot be made here. The lock stands in: the
sources must be those that it was made from, and the files must be as it says.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from skillkit._base.errors import Problem
from skillkit._disk.changes import Change
from skillkit._disk.documents import EDITED, digests_at, open_editor
from skillkit._disk.lock import EMPTY, Lock
from skillkit._disk.tree import Content
from skillkit._formats.editors.base import Address
from skillkit._project.install import InstallOptions, plan_install
from skillkit._project.install_root import InstallRoot
from skillkit._project.plan import InternalPlan
from skillkit._project.source_reader import LoadOptions


def lacking_plugins(project: InstallRoot) -> list[str]:
    """The installed harnesses that are still chosen, and that this skillkit has no plugin for."""
    return [
        name
        for name in _chosen(project)
        if name in project.lock.harnesses and name not in project.plugins.loaded
    ]


def check_without(project: InstallRoot, lacking: Sequence[str], options: LoadOptions) -> InternalPlan:
    """A plan to look at, and never to apply."""
    at_hand = [name for name in _chosen(project) if name not in lacking]
    if not at_hand:
        project.plugins.require(lacking)
    plan = plan_install(project, InstallOptions(harnesses=at_hand), options)
    fresh, lock = plan.disk.lock or EMPTY, project.lock
    folders = tuple(f"{plugin.harness.folder}/" for plugin in project.plugins.require(at_hand))
    stale = {path for path in _differences(lock, fresh) if path.startswith(folders)}
    is_current = (fresh.items, fresh.sources, _chosen(project)) == (
        lock.items,
        lock.sources,
        list(lock.harnesses),
    )
    if not (is_current and project.lock_in_file):
        stale.add(project.lock_path)

    changes = [Change(path, project.tree.read(path), Content("file")) for path in sorted(stale)]
    plan.disk = replace(
        plan.disk,
        lock=replace(fresh, harnesses=tuple(_chosen(project))),
        changes=changes,
        conflicts=list(_departures(project)),
    )
    return plan


def _chosen(project: InstallRoot) -> list[str]:
    named = project.config.harnesses or project.lock.harnesses
    if "all" in (name.strip().lower() for name in named):  # as whoever wrote the lock understood it
        return project.plugins.expand(
            [*project.lock.harnesses, *(n for n in named if n.strip().lower() != "all")]
        )
    return project.plugins.expand(named)


def _differences(lock: Lock, fresh: Lock) -> Iterator[str]:
    """Where both have a file or an entry, but not the same one."""
    yield from (
        path for path, fingerprint in fresh.files.items() if lock.files.get(path, fingerprint) != fingerprint
    )
    for path in lock.documents.keys() & fresh.documents.keys():
        digests = {(part.key, part.member): part.digest for part in lock.documents[path].parts}
        for part in fresh.documents[path].parts:
            if digests.get((part.key, part.member), part.digest) != part.digest:
                yield path


def _departures(project: InstallRoot) -> Iterator[Problem]:
    """Where the disk is not as the lock says."""
    tree = project.tree
    for path, fingerprint in project.lock.files.items():
        found = tree.read(tree.locate(path))
        if not (found and found.has_fingerprint(fingerprint)):
            yield Problem(EDITED if found else "is missing", path)
    for path, document in project.lock.documents.items():
        editor = open_editor(path, tree.read(tree.follow(path)))
        for part in document.parts:
            address = Address(part.key, part.member)
            if digests_at(editor, address) != [part.digest]:
                yield Problem(f"'{address}' is not as skillkit wrote it", path)
