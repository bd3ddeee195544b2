"""Artifacts from all harnesses, merged by the place where each really lands."""

import os
import posixpath
from collections.abc import Iterable
from dataclasses import dataclass, field

from skillkit._base.errors import Problem, SkillkitError
from skillkit._disk.tree import Content, Tree, folders_of, parents
from skillkit._formats.editors.base import Address
from skillkit._formats.editors.blocks import escape_markers
from skillkit._model.artifacts import Artifact, Block, Entry, File, Link


@dataclass
class Wanted:
    files: dict[str, Content] = field(default_factory=dict)
    documents: dict[str, dict[Address, Entry]] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)


def merge(tree: Tree, artifacts: Iterable[tuple[str, Artifact]], *, links: bool) -> Wanted:
    """Merge `(harness, artifact)` pairs. Equal artifacts are shared; unequal ones are a problem."""
    merger = _Merger(tree, links)
    for harness, artifact in sorted(artifacts, key=lambda pair: _merge_order(pair[1])):
        try:
            merger.add(harness, artifact)
        except SkillkitError as error:
            merger.wanted.problems += error.problems
    wanted = merger.wanted
    paths = wanted.files.keys() | wanted.documents.keys()
    folders = folders_of(paths)
    for path in sorted((wanted.files.keys() & wanted.documents.keys()) | (paths & folders)):
        wanted.problems.append(Problem("is wanted both as a whole and for what it holds", path))
    return wanted


def _merge_order(artifact: Artifact) -> tuple[bool, bool]:
    """A file that supersedes comes after the others. Links come last, since a copy needs its files."""
    return isinstance(artifact, Link), isinstance(artifact, File) and artifact.supersedes


class _Merger:
    def __init__(self, tree: Tree, links: bool) -> None:
        self.tree = tree
        self.links = links
        self.wanted = Wanted()
        self._authors: dict[object, str] = {}
        self._seen: set[int] = set()
        self._by_folder: dict[str, list[str]] = {}

    def add(self, harness: str, artifact: Artifact) -> None:
        if id(artifact) in self._seen:
            return
        self._seen.add(id(artifact))
        match artifact:
            case File():
                path = self.tree.locate(artifact.path)
                if artifact.supersedes:
                    self.wanted.files.pop(path, None)
                self._add_file(harness, path, Content("file", artifact.data, artifact.executable))
            case Link():
                self._add_link(harness, artifact)
            case Block():
                text = escape_markers(artifact.text.replace("\r\n", "\n").strip())
                self._add_part(harness, Entry(artifact.path, (artifact.name,), text))
            case Entry():
                self._add_part(harness, artifact)

    def _add_file(self, harness: str, path: str, content: Content) -> None:
        self._claim(harness, path, path, self.wanted.files.setdefault(path, content) == content)

    def _add_link(self, harness: str, link: Link) -> None:
        path = self.tree.locate(link.path)
        # Through a made-up child, since `locate` resolves only a path's parents.
        target = posixpath.dirname(self.tree.locate(f"{link.target}/_"))
        if path == target:
            return  # a link of the user's already leads there
        if self.links:
            relative = self.tree.relative(posixpath.dirname(path), target)
            self._add_file(harness, path, Content("link", os.fsencode(relative)))
            return
        if not self._by_folder:
            for file in self.wanted.files:
                for folder in parents(file):
                    self._by_folder.setdefault(folder, []).append(file)
        for file in self._by_folder.get(target, ()):
            self._add_file(harness, self.tree.locate(path + file[len(target) :]), self.wanted.files[file])

    def _add_part(self, harness: str, entry: Entry) -> None:
        path, address = self.tree.follow(entry.path), Address(entry.key, entry.member)
        present = self.wanted.documents.setdefault(path, {}).setdefault(address, entry)
        self._claim(harness, (path, address), f"{path} ({address})", present.value == entry.value)

    def _claim(self, harness: str, place: object, label: str, agrees: bool) -> None:
        first = self._authors.setdefault(place, harness)
        if not agrees:
            clash = f"{first} and {harness} want different content here"
            cause = "is wanted twice, with different content" if first == harness == "" else clash
            raise SkillkitError(Problem(f"{cause}; is one folder a link?", label))
