"""Making a repository's own harness files its corpus."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from skillkit._artifacts import Note
from skillkit._disk.owned import Owned
from skillkit._disk.tree import Content, parents
from skillkit._errors import Problem, SkillkitError, UsageError
from skillkit._harness import Location
from skillkit._items import Item, Rule, Skill
from skillkit._layout import OWN
from skillkit._plugins import Plugin
from skillkit._read.corpus import read_items
from skillkit._read.discover import Candidate, discover
from skillkit._read.folder import Folder
from skillkit._read.namesakes import Settled, essence, settle
from skillkit._render.instructions import STANDARD_FILE
from skillkit._render.user_files import UserFiles
from skillkit._schema import decode_text
from skillkit._sources import own
from skillkit._sources.spec import FolderSource, Source
from skillkit._workflow import own_corpus
from skillkit._workflow.install import Choice, saved_sources
from skillkit._workflow.loading import Reading
from skillkit._workflow.plan import Plan
from skillkit._workflow.site import Site

_NEUTRAL_HOME = re.compile(r"\.agents/|(?:\.[^/]+/|\.)ai/")


def plan_adoption(
    site: Site, named: Sequence[str] | None, reading: Reading
) -> tuple[Plan, dict[str, list[str]]]:
    """The plan, and for each new file of the corpus the files that it came from."""
    in_use = [*(site.config.harnesses or ()), *site.plugins.in_use(site.root)]
    harnesses = site.plugins.expand(named or in_use or ["all"])
    adoption = _Adoption(site, site.plugins.require(harnesses))
    problems = adoption.folder.problems
    if problems and not reading.skip_invalid:
        remedy = "Nothing was written. Mend these, or leave them where they are: --skip-invalid."
        raise SkillkitError(*problems, remedy=remedy)
    if not adoption.settled.ids and not site.is_set_up:
        raise UsageError(f"found no skills, rules, agents or commands to adopt in {site.root}")

    files, origins = adoption.corpus_files()
    sources: list[Source] | None = None if site.is_set_up else []
    choice = Choice(sources=sources, harnesses=harnesses, displaced=adoption.originals(), handed_over=files)
    plan = own_corpus.plan_with(site, choice, reading)
    notes = (*adoption.notes, *adoption.settled.notes, *(Note(f"skipped {problem}") for problem in problems))
    plan.notes[:0] = (("", note) for note in notes)
    return plan, origins


class _Adoption:
    def __init__(self, site: Site, plugins: Sequence[Plugin]) -> None:
        self.site = site
        self.plugins = plugins
        self.folder = Folder(site.root, ".")
        self.owned = Owned(site.tree, site.history)
        self.user_files = UserFiles(site.tree, self.owned)
        self.notes: list[Note] = []
        self.locations = [found for plugin in plugins for found in self._locations(plugin)]
        candidates = discover(
            self.folder, lambda base: self.locations if base == site.root else (), adopting=True
        )
        self.read = read_items(self.folder, list(filter(self._is_adoptable, candidates)))
        self.settled: Settled = settle(self.folder, _one_name_for_equal_rules(self.read))

    def corpus_files(self) -> tuple[dict[str, Content], dict[str, list[str]]]:
        items, ids = self.settled.items, self.settled.ids
        present = {item.id: item for corpus in own.project_layer(self.site.root, ()) for item in corpus.items}
        links = own_corpus.moving_in(
            list(items.values()), {candidate.path: id for candidate, id in ids.items()}
        )
        files: dict[str, Content] = {}
        origins, clashes = {}, []
        for id, item in items.items():
            candidates = [candidate for candidate in ids if ids[candidate] == id]
            if id in present and essence(present[id]) != essence(item):
                message = f"differs from the {item.kind} '{item.name}' in {OWN}; rename or remove one"
                clashes.append(Problem(message, self.folder.show(item.path)))
            elif id not in present and item.body.strip() != self.user_files.text(STANDARD_FILE).strip():
                candidate = next(c for c in candidates if c.path == item.path)
                files |= own_corpus.files_of(item, own_corpus.relinked(links, item, _text(candidate, item)))
                origins[own_corpus.own_path(item)] = [self.folder.show(c.path) for c in candidates]
        if clashes:
            raise SkillkitError(*clashes, remedy="Nothing was written.")
        return files, origins

    def originals(self) -> set[str]:
        """The adopted files and the links that lead to them. Left in place, they would arrive twice."""
        found = set()
        for candidate in self.settled.ids:
            item = self.read[candidate]
            attached = [file.path for file in item.files] if isinstance(item, Skill) else []
            for path in (candidate.path, *(candidate.path.parent / name for name in attached)):
                spelt = self.folder.show(path)
                inner = [name for name in (spelt, *parents(spelt)) if "/" in name or name == spelt]
                found |= {self.site.tree.locate(n) for n in inner if (self.site.root / n).is_symlink()}
                real = self.folder.show(Path(os.path.realpath(path)))
                # What a link brings in from the repository's other folders may have other uses.
                found |= {real} if real.startswith(".") or real == spelt else set()
        return found

    def _locations(self, plugin: Plugin) -> Iterator[Location]:
        for location in plugin.discover(self.site.root).locations:
            path = self.folder.show(location.path)
            if not location.instructions:
                yield location
            elif not self.user_files.has(path) or self.user_files.real(path) == self.user_files.real(
                STANDARD_FILE
            ):
                continue
            elif self.user_files.imports(path):
                self.notes.append(Note("left in place, since its @imports work only there", path))
            else:
                yield replace(location, translate=partial(self._users_part, path))

    def _users_part(self, path: str, whole_text: str) -> str:
        return self.user_files.text(path).replace("\r\n", "\n")

    def _is_adoptable(self, candidate: Candidate) -> bool:
        """Not what we wrote, not a source, and not what a harness that we do not serve still needs."""
        real, path = Path(os.path.realpath(candidate.path)), self.folder.show(candidate.path)
        sources = (s.path.resolve() for s in saved_sources(self.site) if isinstance(s, FolderSource))
        if self.folder.show(real) in self.owned.files or any(
            real.is_relative_to(s) for s in sources if s != self.site.root
        ):
            return False
        home = path.partition("/")[2]
        is_in_place = home.partition("/")[0].lower() not in ("worktrees", "plugins")
        is_served = any(path.startswith(f"{plugin.harness.folder}/") for plugin in self.plugins)
        return is_in_place and (is_served or not home or bool(_NEUTRAL_HOME.match(path)))


def _one_name_for_equal_rules(read: dict[Candidate, Item]) -> dict[Candidate, Item]:
    firsts: dict[object, Item] = {}
    return {
        candidate: firsts.setdefault((item.body, item.globs, item.on_request), item)
        if isinstance(item, Rule)
        else item
        for candidate, item in read.items()
    }


def _text(candidate: Candidate, item: Item) -> str:
    """The author's own text, but in the corpus's dialect and under the item's name."""
    text = decode_text(candidate.path.read_bytes())
    text = candidate.translate(text) if candidate.translate else text
    if item.kind not in ("skill", "agent"):
        return text
    header, rule, body = text.partition("\n---")
    return re.sub(r"(?m)^name: *['\"]?[a-z0-9-]+['\"]? *$", f"name: {item.name}", header) + rule + body
