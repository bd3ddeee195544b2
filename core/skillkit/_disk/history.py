"""Gathering all that is known of what skillkit wrote in a project.

The lock and the journal are trusted outright. The local record and the locks in git may be out of date, as
a teammate may since have put a file of their own in a place of ours. They count where the disk agrees.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from skillkit._base.errors import SkillkitError, Unreadable
from skillkit._base.paths import LOCK
from skillkit._disk import repository
from skillkit._disk.documents import digests_at, open_editor
from skillkit._disk.lock import (
    MERGED,
    PROJECT_FORMAT,
    Document,
    Lock,
    Part,
    Pin,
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


@dataclass(frozen=True)
class _Merge:
    """The locks that git has of a merge. The user may have taken only one side's."""

    sides: Sequence[Lock] = ()
    ancestors: Sequence[Lock] = ()


def read_project_history(tree: Tree, lock_path: str, *, has_config: bool) -> History:
    versions, journal = _versions_of_lock(tree, lock_path), read_journal(tree)
    record = read_record(tree, lock_path)
    unverified: list[Lock] = []
    merge = _Merge()
    # With neither a lock nor settings, someone has ended the management, and committed files are theirs.
    if versions or has_config:
        unverified += [record.committed] if record else []
        if lock_path == LOCK and repository.is_in_repository(tree.root):
            merge = _merge_in_git(tree)
            unverified += merge.sides
            unverified += [] if versions else repository.last_committed_locks(tree.root)

    trusted = list(versions)
    if unverified and not versions:  # Deleting the lock lets go of the pins, and of nothing else.
        trusted.append(
            replace(combined(unverified), format=PROJECT_FORMAT, sources={}, files={}, documents={})
        )
    if record:
        paths = record.private.files.keys() | record.private.documents.keys()
        taken_over = repository.tracked(tree.root, paths)
        unverified.append(_only(record.private, taken_over))
        if trusted or paths:
            lock_format = max((lock.format for lock in trusted), default=PROJECT_FORMAT)
            trusted.append(replace(_only(record.private, paths - taken_over), format=lock_format))
    if not trusted:
        return History(journal, None, record, [])

    moved = _moved_pins(versions, merge.ancestors)
    lock = combined(trusted)
    lock = replace(lock, sources=lock.sources | {text: pins[0] for text, pins in moved.items()})
    disputed = _disputed(versions) | _disputed(merge.sides, merge.ancestors)
    others = list(versions) if len(versions) > 1 else []
    known = {claim for other in (lock, *others) for claim in _claims(other)}
    view = Tree(tree.root, tree.extra_roots, links_in([*trusted, *unverified, *journal]))
    confirmed = (_confirmed(view, other, known, disputed) for other in unverified)
    others += (other for other in (*confirmed, _as_merged(disputed)) if other.files or other.documents)
    return History(
        # Again after the others, since the last lock is the one to go by.
        [lock, *others, lock, *journal] if others else [lock, *journal],
        versions[0] if len(versions) == 1 else None,
        record,
        [text for text, pins in moved.items() if len({pin.commit for pin in pins}) > 1],
    )


def _versions_of_lock(tree: Tree, lock_path: str) -> list[Lock]:
    """The union of two formats is no JSON. Git still has each side."""
    try:
        return read_lock(tree, lock_path)
    except SkillkitError:
        commits = repository.merge_commits(tree.root) if lock_path == LOCK else []
        sides = [repository.locks_at(tree.root, commit) for commit in commits]
        if not (sides and all(sides)):
            raise
        return [lock for side in sides for lock in side]


def _merge_in_git(tree: Tree) -> _Merge:
    commits = repository.merge_commits(tree.root)
    if not commits:
        return _Merge()
    sides = [lock for commit in commits for lock in repository.locks_at(tree.root, commit)]
    return _Merge(sides, repository.locks_of_ancestor(tree.root, commits))


def _claims(lock: Lock) -> Iterator[tuple[_Place, str]]:
    yield from (((path, None), fingerprint) for path, fingerprint in lock.files.items())
    for path, document in lock.documents.items():
        yield from (((path, part.address), part.digest) for part in document.parts)


def _disputed(locks: Sequence[Lock], ancestors: Sequence[Lock] = ()) -> set[_Place]:
    """The places that more than one side has changed."""
    if len(locks) < 2:
        return set()
    old = {claim for lock in ancestors for claim in _claims(lock)}
    fingerprints = defaultdict(set)
    for place, fingerprint in (claim for lock in locks for claim in _claims(lock) if claim not in old):
        fingerprints[place].add(fingerprint)
    return {place for place, found in fingerprints.items() if len(found) > 1}


def _moved_pins(locks: Sequence[Lock], ancestors: Sequence[Lock]) -> dict[str, list[Pin]]:
    """By source, each side's new pin. An old one comes along in a merge if the line beside it has changed."""
    old = {entry for lock in ancestors for entry in lock.sources.items()}
    moved = defaultdict(list)
    for lock in sorted(locks, key=lambda lock: -lock.format):
        for text, pin in lock.sources.items():
            if (text, pin) not in old:
                moved[text].append(pin)
    return moved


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
        files={path: fingerprint for path, fingerprint in lock.files.items() if path in paths},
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
        news = [part for part in document.parts if ((path, part.address), part.digest) not in known]
        present = _parts_on_disk(tree, path, news) if news else set()
        parts = [part for part in news if (path, part.address) in disputed or part.address in present]
        if parts:
            documents[path] = replace(document, parts=tuple(parts))
    return Lock(PROJECT_FORMAT, files=files, documents=documents, empty_folders=lock.empty_folders)


def _parts_on_disk(tree: Tree, path: str, parts: Sequence[Part]) -> set[Address]:
    present = set()
    with suppress(SkillkitError, Unreadable):
        found = tree.read(tree.follow(path))
        for side in found.sides() if found else ():
            editor = open_editor(path, side)
            for part in parts:
                with suppress(Unreadable):
                    if part.digest in digests_at(editor, part.address):
                        present.add(part.address)
    return present
