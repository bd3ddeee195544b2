"""Gathering all that is known of what skillkit wrote in a project.

The lock and the journal are believed outright. The local record and the locks in git may be out of date, as
a teammate may since have put a file of their own in a place of ours. They count where the disk agrees.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from skillkit._base.errors import SkillkitError, Unreadable
from skillkit._base.paths import LOCK
from skillkit._disk import repository
from skillkit._disk.documents import digest_of, open_editor
from skillkit._disk.lock import (
    MERGED,
    PROJECT_FORMAT,
    Document,
    Lock,
    Part,
    combined,
    read_journal,
    read_lock,
)
from skillkit._disk.owned import links_in
from skillkit._disk.record import Record, read_record
from skillkit._disk.tree import Tree
from skillkit._formats.editors.base import Address

_Place = tuple[str, Address | None]


@dataclass(frozen=True)
class History:
    locks: list[Lock]
    """What any of them describes is ours. The first is the state before this run; the last is to go by."""
    in_file: Lock | None
    """The lock as it is on disk, unless it is missing or holds two sides of a merge."""
    record: Record | None
    disputed_pins: list[str]
    """The sources that two sides of a merge have moved to different commits."""


def recall(tree: Tree, lock_path: str, *, has_config: bool) -> History:
    versions, journal = read_lock(tree, lock_path), read_journal(tree)
    record = read_record(tree, lock_path)
    doubtful: list[Lock] = []
    disputed = _disputed(versions)
    # With neither a lock nor settings, someone has ended the management, and committed files are theirs.
    if versions or has_config:
        doubtful += [record.committed] if record else []
        if lock_path == LOCK and repository.is_in_repository(tree.root):
            doubtful += [] if versions else repository.last_committed_locks(tree.root)
            sides, changed_by_both = _merge_in_git(tree)
            doubtful += sides
            disputed |= changed_by_both

    believed = list(versions)
    if doubtful and not versions:  # Deleting the lock lets go of the pins, and of nothing else.
        believed.append(
            replace(combined(doubtful), format=PROJECT_FORMAT, sources={}, files={}, documents={})
        )
    if record:
        private = record.private
        paths = private.files.keys() | private.documents.keys()
        taken_over = repository.tracked(tree.root, paths)
        doubtful.append(_only(private, taken_over))
        if believed or paths:
            lock_format = max((lock.format for lock in believed), default=PROJECT_FORMAT)
            believed.append(replace(_only(private, paths - taken_over), format=lock_format))

    locks: list[Lock] = []
    if believed:
        lock = combined(believed)
        others = versions if len(versions) > 1 else []
        known = {*_claims(lock), *(claim for other in others for claim in _claims(other))}
        view = Tree(tree.root, tree.extra_roots, links_in([*believed, *doubtful, *journal]))
        confirmed = [_confirmed(view, other, known, disputed) for other in doubtful]
        others = [*others, *(other for other in confirmed if other.files or other.documents)]
        others += [_as_merged(disputed)] if disputed else []
        locks = [lock, *others, lock] if others else [lock]
    return History(
        locks + journal, versions[0] if len(versions) == 1 else None, record, _disputed_pins(versions)
    )


def _merge_in_git(tree: Tree) -> tuple[list[Lock], set[_Place]]:
    """Each side's lock, since the user may have taken only one; and the places that both have changed."""
    commits = repository.unsettled_merge(tree.root)
    if not commits:
        return [], set()
    sides = [lock for commit in commits for lock in repository.locks_at(tree.root, commit)]
    old = {claim for lock in repository.locks_of_ancestor(tree.root, commits) for claim in _claims(lock)}
    return sides, _disputed(sides, old)


def _claims(lock: Lock) -> Iterator[tuple[_Place, str]]:
    yield from (((path, None), fingerprint) for path, fingerprint in lock.files.items())
    for path, document in lock.documents.items():
        yield from (((path, Address(part.key, part.member)), part.digest) for part in document.parts)


def _disputed(locks: Sequence[Lock], old: Collection[tuple[_Place, str]] = ()) -> set[_Place]:
    if len(locks) < 2:
        return set()
    fingerprints = defaultdict(set)
    for place, fingerprint in (claim for lock in locks for claim in _claims(lock) if claim not in old):
        fingerprints[place].add(fingerprint)
    return {place for place, found in fingerprints.items() if len(found) > 1}


def _disputed_pins(locks: Sequence[Lock]) -> list[str]:
    commits = defaultdict(set)
    for lock in locks:
        for text, pin in lock.sources.items():
            commits[text].add(pin.commit)
    return [text for text, found in commits.items() if len(found) > 1]


def _as_merged(places: Collection[_Place]) -> Lock:
    parts = defaultdict(list)
    for path, address in places:
        if address:
            parts[path].append(Part(address.key, MERGED, address.member))
    return Lock(
        PROJECT_FORMAT,
        files={path: MERGED for path, address in places if not address},
        documents={path: Document(tuple(found)) for path, found in parts.items()},
    )


def _only(lock: Lock, paths: Collection[str]) -> Lock:
    return replace(
        lock,
        files={path: mark for path, mark in lock.files.items() if path in paths},
        documents={path: document for path, document in lock.documents.items() if path in paths},
    )


def _confirmed(
    tree: Tree, lock: Lock, known: Collection[tuple[_Place, str]], disputed: Collection[_Place]
) -> Lock:
    """Those of a lock's claims that are news, and that are true of the disk."""
    files, documents = {}, {}
    for path, fingerprint in lock.files.items():
        if ((path, None), fingerprint) not in known:
            with suppress(SkillkitError):
                found = tree.read(tree.locate(path))
                if found and found.has_fingerprint(fingerprint):
                    files[path] = fingerprint
    for path, document in lock.documents.items():
        parts = []
        for part in document.parts:
            place = path, Address(part.key, part.member)
            if (place, part.digest) not in known and (place in disputed or _is_there(tree, path, part)):
                parts.append(part)
        if parts:
            documents[path] = replace(document, parts=tuple(parts))
    return Lock(PROJECT_FORMAT, files=files, documents=documents, empty_folders=lock.empty_folders)


def _is_there(tree: Tree, path: str, part: Part) -> bool:
    with suppress(SkillkitError, Unreadable):
        found = tree.read(tree.follow(path))
        for side in found.sides() if found else ():
            if part.digest in map(digest_of, open_editor(path, side).copies(Address(part.key, part.member))):
                return True
    return False
