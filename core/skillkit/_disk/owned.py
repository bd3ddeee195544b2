"""What is ours, by the lock and by the journal of interrupted runs."""

import posixpath
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from skillkit._base.errors import Problem, SkillkitError
from skillkit._disk.lock import MERGED, Lock
from skillkit._disk.tree import LINK_PREFIX, Content, Tree
from skillkit._formats.editors.base import Address, KeyPath


@dataclass
class OwnedDocument:
    parts: dict[Address, set[str]] = field(default_factory=lambda: defaultdict(set))
    containers: set[KeyPath] = field(default_factory=set)
    displaced: dict[Address, tuple[Any, ...]] = field(default_factory=dict)
    structural: set[Address] = field(default_factory=set)
    created: bool = False


class Owned:
    """The fingerprints of all that we may have written, keyed by where each path leads today."""

    def __init__(self, tree: Tree, history: Sequence[Lock]) -> None:
        self.files: dict[str, set[str]] = defaultdict(set)
        self.documents: dict[str, OwnedDocument] = defaultdict(OwnedDocument)
        self.empty_folders = {folder for lock in history for folder in lock.empty_folders}
        self.problems: list[Problem] = []
        for lock in history:
            for path in lock.files.keys() | lock.documents.keys():
                try:
                    self._add(tree, lock, path)
                except SkillkitError as error:
                    self.problems += error.problems

    def wrote(self, path: str, content: Content) -> bool:
        return content.has_fingerprint(*self.files.get(path, ()))

    def is_merged(self, path: str, content: Content) -> bool:
        """Whether git has made this file of ours out of two versions. That is nobody's edit."""
        return path in self.files and (MERGED in self.files[path] or len(content.sides()) > 1)

    def _add(self, tree: Tree, lock: Lock, path: str) -> None:
        if fingerprint := lock.files.get(path):
            located = tree.locate(path)
            target = fingerprint.removeprefix(LINK_PREFIX)
            # A link that would lead to itself: the user has linked the folders since.
            if target == fingerprint or located != posixpath.normpath(f"{path}/../{target}"):
                self.files[located].add(fingerprint)
        if record := lock.documents.get(path):
            located = tree.follow(path)
            document = self.documents[located]
            document.created |= record.created and located == path
            document.containers.update(record.containers)
            for part in record.parts:
                document.parts[part.address].add(part.digest)
                if part.structural:
                    document.structural.add(part.address)
                if part.displaced is not None:
                    document.displaced[part.address] = part.displaced


def links_in(history: Sequence[Lock]) -> set[str]:
    return {
        path
        for lock in history
        for path, fingerprint in lock.files.items()
        if fingerprint.startswith(LINK_PREFIX)
    }
