"""The items that `adopt` has found, less those that it must leave where they are."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from skillkit._base.disk import disk
from skillkit._model.artifacts import LEFT_IN_PLACE, Note
from skillkit._model.harness import Location
from skillkit._model.items import Item, Rule
from skillkit._project.adoption.drafts import Drafts
from skillkit._project.adoption.subfolders import nested_places
from skillkit._project.unmanaged import UnmanagedItems
from skillkit._read.dialects import settings
from skillkit._read.dialects.formats import FORMATS
from skillkit._read.discover import Candidate, candidates_at
from skillkit._read.duplicates import comparable
from skillkit._read.globs import under
from skillkit._read.markdown_items import MarkdownReader
from skillkit._read.names import NAME, item_name
from skillkit._read.write_back import to_markdown
from skillkit._render.instructions import what_it_says

# How a settings file may name another file: as `{file:PATH}`, or in any quoted string.
_INCLUDED = re.compile(r"""\{file:([^}\n]+)\}|(?=["']([^"'\n]+)["'])""")
_SETTINGS_SUFFIXES = (".json", ".jsonc", ".toml")


class Found:
    def __init__(self, drafts: Drafts, unmanaged: UnmanagedItems) -> None:
        self._drafts = drafts
        self._folder = drafts.folder
        self._instruction_paths = set(unmanaged.instruction_paths)
        self.read: dict[Candidate, Item] = dict(unmanaged.read)
        """The items that are still to be adopted."""
        self.rewritten: dict[Candidate, str] = {}
        """The text of each item that is no longer what its file says."""
        self.as_read: dict[Candidate, Item] = dict(unmanaged.read)
        """Each item before any change."""
        self.notes: list[Note] = []
        self._add_nested_rules()
        self._leave_what_is_included()
        self._leave_unfit_instructions()
        self._leave_personal_duplicates()
        self._name_skills()

    def path(self, candidate: Candidate) -> str:
        return self._folder.display_path(candidate.path)

    def is_personal(self, candidate: Candidate) -> bool:
        return self._drafts.is_ignored(self.path(candidate))

    def instruction_files(self) -> list[Candidate]:
        return [candidate for candidate in self.read if candidate.path in self._instruction_paths]

    def add_instruction_file(self, candidate: Candidate) -> bool:
        read = MarkdownReader(self._folder).read([candidate])
        self.read |= read
        self.as_read |= read
        self._instruction_paths.add(candidate.path)
        return bool(read)

    def rewrite(self, candidate: Candidate, item: Item) -> None:
        self.read[candidate] = replace(item, native_fields=None)
        self.rewritten[candidate] = to_markdown(self.read[candidate])

    def leave(self, candidate: Candidate, reason: str) -> None:
        """Do not adopt `candidate`, or any link that leads to the same file, and note why."""
        real = self._folder.real(candidate.path)
        for other in [other for other in self.read if self._folder.real(other.path) == real]:
            del self.read[other]
            path = other.path.parent if other.kind == "skill" else other.path
            self.notes.append(Note(f"{LEFT_IN_PLACE}: {reason}", self._folder.display_path(path)))

    def _add_nested_rules(self) -> None:
        """A subfolder's rules are for that subfolder, so their globs start there."""
        for subfolder, place in nested_places(self._folder):
            for name, suffixes in settings.NESTED_RULE_FOLDERS.items():
                if not (name.startswith(f"{place}/") and self._drafts.is_chosen(name)):
                    continue
                location = Location("rule", self._folder.root / subfolder / name, suffixes=suffixes)
                found = candidates_at(self._folder, location)
                prefixed = [replace(c, name=f"{subfolder}-{c.name}") for c in found]
                for candidate, rule in MarkdownReader(self._folder).read(prefixed).items():
                    assert isinstance(rule, Rule)
                    if not rule.on_request:
                        self.rewrite(candidate, replace(rule, globs=_within(subfolder, rule.globs)))
                    self.as_read[candidate] = self.read.setdefault(candidate, rule)

    def _leave_what_is_included(self) -> None:
        """A file whose text another file takes in must keep its place and its bytes."""
        includers = dict(self._included_files())
        for candidate in list(self.read):
            if includer := includers.get(self.path(candidate)):
                self.leave(candidate, f"{includer} includes it")

    def _included_files(self) -> Iterator[tuple[str, str]]:
        """Each with the file that includes it."""
        files = self._drafts.user_files()
        harnesses = [plugin.harness for plugin in self._drafts.plugins]
        for path in dict.fromkeys(path for harness in harnesses for path in harness.instructions(files)):
            yield from ((imported, path) for imported in files.imports(path))
        for path in self._settings_files():
            # A rule that is merely listed can move, since `unlist_rules` takes it off the list.
            key = settings.RULE_LISTS.get(path)
            listed = self._drafts.value(path, key) if key else None
            for match in _INCLUDED.finditer(files.text(path)):
                name = match[1] or match[2]
                if name not in (listed or ()):
                    yield posixpath.normpath(name), path
                    yield posixpath.normpath(posixpath.join(posixpath.dirname(path), name)), path

    def _settings_files(self) -> Iterator[str]:
        for plugin in self._drafts.plugins:
            base = self._folder.root / plugin.harness.folder
            entries = self._folder.entries(base) if plugin.harness.folder and disk.is_dir(base) else ()
            paths = (
                *plugin.harness.root_files,
                *(self._folder.display_path(Path(entry)) for entry in entries),
            )
            yield from (path for path in paths if path.endswith(_SETTINGS_SUFFIXES))

    def _leave_unfit_instructions(self) -> None:
        files = self._drafts.user_files()
        for candidate, item in list(self.read.items()):
            path, is_always_on = self.path(candidate), isinstance(item, Rule) and not item.globs
            is_instruction_file = candidate.path in self._instruction_paths
            if is_instruction_file and not what_it_says(item.body):
                del self.read[candidate]  # such as the placeholder that an earlier run left
            elif is_instruction_file and self.is_personal(candidate):
                self.leave(candidate, "git ignores it, so it is yours alone")
            elif is_always_on and self._drafts.harness_of(path) and files.imports(path):
                self.leave(candidate, "its @imports work only there")

    def _leave_personal_duplicates(self) -> None:
        """The personal layer cannot override the team's items, and must not make them change their names."""
        personal = set(filter(self.is_personal, self.read))
        team = {
            _name_key(item.id): item for candidate, item in self.read.items() if candidate not in personal
        }
        installed = self._drafts.project.lock_in_file
        taken = {_name_key(id) for id in (installed.items if installed else ())}
        for candidate, item in list(self.read.items()):
            theirs = team.get(_name_key(item.id))
            differs = comparable(theirs) != comparable(item) if theirs else _name_key(item.id) in taken
            if candidate in personal and candidate in self.read and differs:
                self.leave(candidate, "git ignores it, and the team has another item of its name")

    def _name_skills(self) -> None:
        """All harnesses share one copy of a skill, so a skill that cannot keep its name stays."""
        by_name: dict[str, list[Candidate]] = defaultdict(list)
        for candidate, skill in self.read.items():
            if skill.kind == "skill":
                self.read[candidate] = skill.renamed(self._name_at_home(skill))
                by_name[self.read[candidate].name].append(candidate)
        for name, candidates in by_name.items():
            if obstacle := self._obstacle(name, candidates):
                for candidate in candidates:
                    self.leave(candidate, obstacle)

    def _name_at_home(self, skill: Item) -> str:
        is_by_folder = skill.dialect in FORMATS and FORMATS[skill.dialect].names_skills_by_folder
        return skill.path.parent.name if is_by_folder else skill.name

    def _obstacle(self, name: str, candidates: list[Candidate]) -> str:
        """Why the skills of this name cannot be adopted, or an empty string."""
        skills = [self.read[candidate] for candidate in candidates]
        if item_name("skill", name) != name and not NAME.fullmatch(name):
            return (
                f"as a skill of the corpus it would be called '{item_name('skill', name)}'; rename it first"
            )
        if any(comparable(skill) != comparable(skills[0]) for skill in skills):
            return f"different skills are called '{name}'; rename one first"
        if any(disk.exists(skill.path.parent / "node_modules") for skill in skills):
            return "its node_modules cannot move with it"
        return ""


def _name_key(id: str) -> str:
    """Skills and commands share their names."""
    return re.sub("^command/", "skill/", id)


def _within(subfolder: str, globs: tuple[str, ...]) -> tuple[str, ...]:
    """Some authors spell a nested rule's globs from the project's root already."""
    inner = tuple(re.sub(rf"^(!?)/?{re.escape(subfolder)}/", r"\1", glob) for glob in globs)
    return under(subfolder, inner)
