"""Reading the file of each skill, rule, agent and command, and a skill's other files."""

import re
from collections.abc import Iterable, Iterator
from copy import deepcopy
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import cast

from skillkit._base.disk import disk
from skillkit._base.errors import Problem
from skillkit._base.paths import MANIFEST
from skillkit._model.items import Attachment, Item, Kind, Skill
from skillkit._read import frontmatter, items
from skillkit._read.dialects import dialect_of
from skillkit._read.dialects.formats import OWN_FORMAT, dialect_by_suffix, format_of
from skillkit._read.dialects.plugin_layouts import MANIFEST_FOLDERS
from skillkit._read.discover import Candidate
from skillkit._read.folder import Folder
from skillkit._read.hidden import refuse_hidden
from skillkit._read.names import item_name
from skillkit._read.support import read_attachment

_NEVER_IMPLICIT = re.compile(rb"^\s*allow_implicit_invocation:\s*false\b", re.MULTILINE)
_EXAMPLE = "SKILL.example.md"


class MarkdownReader:
    def __init__(self, folder: Folder, every: Iterable[Candidate] = (), root_name: str = "") -> None:
        """`every` are all of the source's items: none is part of a skill that lies around it.

        `root_name` is for a skill in the source's root that gives itself no name.
        """
        self.folder = folder
        self.unreadable: dict[Problem, str] = {}
        """The id that the item with each problem would have."""
        self.pages: dict[Path, frontmatter.Page] | None = None
        """If it is set, it gets each Markdown file as it was parsed."""
        self._root_name = root_name
        self._is_corpus = folder.is_own or disk.exists(folder.root / MANIFEST)
        self._taken = {c.path.parent if c.kind == "skill" else c.path for c in every}
        self._parents = {
            above for parent in {path.parent for path in self._taken} for above in (parent, *parent.parents)
        }
        self._by_file: dict[str, Item | None] = {}

    def read(self, candidates: Iterable[Candidate]) -> dict[Candidate, Item]:
        """One real file behind several links is one item, under the name of the first."""
        read = {}
        for candidate in candidates:
            real = self.folder.real(candidate.path)
            if real not in self._by_file:
                self._by_file[real] = None
                known_problems = len(self.folder.problems)
                with self.folder.reporting(candidate.path):
                    self._by_file[real] = self._item(candidate)
                id = f"{candidate.kind}/{item_name(candidate.kind, candidate.name)}"
                self.unreadable |= dict.fromkeys(self.folder.problems[known_problems:], id)
            if item := self._by_file[real]:
                read[candidate] = item
        return read

    def namesakes(self) -> tuple[tuple[Item, ...], ...]:
        """Of the skills that were read, each group that shares a name."""
        by_name: dict[str, list[Item]] = {}
        for skill in (item for item in self._by_file.values() if isinstance(item, Skill)):
            by_name.setdefault(skill.name, []).append(skill)
        return tuple(tuple(skills) for skills in by_name.values() if len(skills) > 1)

    def _item(self, candidate: Candidate) -> Item | None:
        folder, path = self.folder, candidate.path
        text = folder.read_text(path)
        refuse_hidden(text)
        page = frontmatter.parse(candidate.to_markdown(text))
        if self.pages is not None and not candidate.translate:
            self.pages[path] = replace(page, fields=deepcopy(page.fields))
        is_root_skill = candidate.kind == "skill" and path.parent == folder.root
        name = self._root_name if is_root_skill and self._root_name else candidate.name
        dialect = self._dialect(candidate)
        # What a reader translates is in the corpus's format by now.
        written_in = (
            OWN_FORMAT
            if candidate.translate
            else format_of(dialect, path, is_in_a_plugin=bool(candidate.dialect))
        )
        item = items.build(
            cast(Kind, candidate.kind),
            page,
            name,
            path=path,
            source=folder.label,
            dialect=dialect,
            written_in=written_in,
        )
        if candidate.remarks:
            item = replace(item, remarks=item.remarks + candidate.remarks)
        if not isinstance(item, Skill):
            return item
        known_problems = len(folder.problems)
        files = tuple(self._skill_files(path.parent))
        if len(folder.problems) > known_problems:
            return None  # a skill that lacks a file is not the skill that its author wrote
        settings = (f.data for f in files if f.path.startswith("agents/") and f.path.endswith(".yaml"))
        hidden = item.hidden or any(map(_NEVER_IMPLICIT.search, settings))
        return _with_examples_renamed(replace(item, files=files, hidden=hidden))

    def _dialect(self, candidate: Candidate) -> str:
        root, path = self.folder.root, candidate.path
        by_place = candidate.reader or candidate.dialect or dialect_of(path.parts[len(root.parts) - 1 :])
        by_suffix = dialect_by_suffix(path, is_in_a_corpus=self._is_corpus)
        # A plugin for several harnesses holds each one's rules in that one's format.
        return (
            (by_suffix or by_place)
            if candidate.kind == "rule" and not candidate.reader
            else (by_place or by_suffix)
        )

    def _skill_files(self, base: Path) -> Iterator[Attachment]:
        inner = (
            {path for path in self._taken if path != base and path.is_relative_to(base)}
            if base in self._parents
            else set()
        )
        for path in list(self.folder.files(base)):  # too many are refused before any is read
            parts = path.parts[len(base.parts) :]
            name = "/".join(parts)
            # With a manifest in its folder, a harness would run the skill's hooks a second time.
            if name.lower() == "skill.md" or not set(parts).isdisjoint(MANIFEST_FOLDERS):
                continue
            if (base == self.folder.root and name == MANIFEST) or (
                inner and not inner.isdisjoint((path, *path.parents))
            ):
                continue
            with self.folder.reporting(path):
                yield read_attachment(self.folder, path, name)


def is_internal(item: Item) -> bool:
    metadata = item.extra.get("metadata")
    return isinstance(metadata, dict) and str(metadata.get("internal")).strip().lower() == "true"


def _with_examples_renamed(skill: Skill) -> Skill:
    """Some harnesses would list a SKILL.md inside a skill as a skill of its own."""
    paths = (PurePosixPath(file.path) for file in skill.files if file.path.lower().endswith("skill.md"))
    new_paths = {
        str(path): str(path.with_name(_EXAMPLE)) for path in paths if path.name.lower() == "skill.md"
    }
    if not new_paths:
        return skill

    def renamed(text: str) -> str:
        for old, new in new_paths.items():
            text = text.replace(old, new)
        return text

    files = []
    for file in skill.files:
        if file.path.endswith(".md"):
            file = file.with_text(renamed(file.text))
        files.append(replace(file, path=new_paths.get(file.path, file.path)))
    remarks = tuple(
        f"{old} is installed as {_EXAMPLE}, so that it is not listed as a skill" for old in new_paths
    )
    return replace(skill.with_text(renamed), files=tuple(files), remarks=skill.remarks + remarks)
