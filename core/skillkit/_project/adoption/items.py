"""The found items as files of the project's corpus."""

import posixpath
import re
from collections import defaultdict
from dataclasses import replace

from skillkit._base.disk import disk
from skillkit._base.errors import NOTHING_WRITTEN, Problem, SkillkitError
from skillkit._base.paths import LOCAL, SKILLS
from skillkit._base.text import decode_text
from skillkit._disk.tree import Content
from skillkit._model.artifacts import Note
from skillkit._model.items import Attachment, Item
from skillkit._project import override_files
from skillkit._project.adoption.at_home import AtHome
from skillkit._project.adoption.drafts import Drafts
from skillkit._project.adoption.found import Found
from skillkit._project.adoption.trial import trial_render
from skillkit._project.unmanaged import with_unique_names
from skillkit._read.discover import Candidate
from skillkit._read.duplicates import comparable
from skillkit._read.write_back import with_dialect, with_keys
from skillkit._render.instructions import STANDARD_FILE
from skillkit._render.notice import own_file
from skillkit._sources import own


class AdoptedItems:
    def __init__(self, drafts: Drafts, found: Found) -> None:
        self._drafts = drafts
        self._found = found
        resolved = with_unique_names(drafts.folder, found.read)
        self.candidates: dict[str, list[Candidate]] = defaultdict(list)
        """By id, the files that were read as the item."""
        for candidate, id in resolved.ids.items():
            self.candidates[id].append(candidate)
        self.items = {id: self._in_its_layer(i) for id, i in resolved.items.items() if isinstance(i, Item)}
        self.notes = [Note(remark, id) for c, id in resolved.ids.items() for remark in found.read[c].remarks]
        self.notes += resolved.notes
        self.files: dict[str, Content] = {}
        self.origins: dict[str, list[str]] = {}
        self.moves: dict[str, str] = {}
        """The new path of each original that is not delivered to where it was."""
        self.personal_moves: dict[str, str] = {}

    def _in_its_layer(self, item: Item) -> Item:
        is_personal = all(map(self._found.is_personal, self.candidates[item.id]))
        return replace(item, source=LOCAL) if is_personal else item

    def _is_personal_file(self, file: Attachment) -> bool:
        return bool(file.origin and self._drafts.is_ignored(self._drafts.folder.display_path(file.origin)))

    def write(self) -> None:
        """Fill in `files`, `origins` and `moves`."""
        drafts, root = self._drafts, self._drafts.project.root
        rendered = trial_render(drafts, self.items.values())
        at_home, delivered = AtHome(drafts, self._found, rendered), {a.path for _, a in rendered}
        places = {c.path: id for id, candidates in self.candidates.items() for c in candidates}
        # A file of the team's must say the same in every clone, so it never points at a personal one.
        team_links = override_files.links_into(
            [i for i in self.items.values() if i.source != LOCAL], places, root
        )
        all_links = override_files.links_into(self.items.values(), places, root)
        present = self._already_in_the_corpus()
        for id, item in self.items.items():
            sources = [
                c for c in self.candidates[id] if item.source == LOCAL or not self._found.is_personal(c)
            ]
            keys = at_home.keys_for(item, sources)
            paths = [self._found.path(candidate) for candidate in self.candidates[id]]
            self._add_moves(item, paths, delivered.union(keys.get("keep-at", ())))
            if id not in present and not self._is_emptied(item):
                links = all_links if item.source == LOCAL else team_links
                text = with_keys(override_files.relinked(links, item, self._text(item)), keys)
                self.files |= override_files.files_of(item, text, self._is_personal_file)
                self.origins[override_files.own_path(item)] = paths

    def _already_in_the_corpus(self) -> set[str]:
        root = self._drafts.project.root
        corpora = [*own.personal_layer(root), *own.project_layer(root, ())]
        present = {item.id: item for corpus in corpora for item in corpus.markdown_items}
        clashes = [
            Problem(
                f"differs from the {item.kind} '{item.name}' in {own_file(present[id])}; "
                "give it another name, or move what is new into that file and delete this one",
                self._drafts.folder.display_path(item.path),
            )
            for id, item in self.items.items()
            if id in present and comparable(present[id]) != comparable(item)
        ]
        if clashes:
            raise SkillkitError(*clashes, remedy=NOTHING_WRITTEN)
        return set(present)

    def _add_moves(self, item: Item, paths: list[str], delivered: set[str]) -> None:
        moves = self.personal_moves if item.source == LOCAL else self.moves
        for path in paths:
            if item.kind == "skill" and delivered.isdisjoint((path, posixpath.dirname(path))):
                moves[posixpath.dirname(path)] = f"{SKILLS}/{item.name}"
            elif item.kind != "skill" and path not in (*delivered, STANDARD_FILE):
                moves[path] = STANDARD_FILE if self._is_emptied(item) else override_files.own_path(item)

    def _is_emptied(self, item: Item) -> bool:
        """Other instruction files hold all its paragraphs."""
        return not item.body and self.candidates[item.id][0] in self._found.rewritten

    def _text(self, item: Item) -> str:
        """The author's own text, but marked with its dialect and under the item's name."""
        candidate = next(c for c in self.candidates[item.id] if c.path == item.path)
        if candidate in self._found.rewritten:
            return self._found.rewritten[candidate]
        text = with_dialect(candidate.to_markdown(decode_text(disk.read(candidate.path))), item)
        if item.kind not in ("skill", "agent"):
            return text
        header, rule, body = text.partition("\n---")
        return re.sub(r"(?m)^name: *['\"]?[a-z0-9-]+['\"]? *$", f"name: {item.name}", header) + rule + body
