"""Making a repository's own harness files its corpus."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from skillkit._base.errors import Problem, SkillkitError, UsageError
from skillkit._base.paths import OWN
from skillkit._base.text import decode_text
from skillkit._disk.tree import Content, parents
from skillkit._model.artifacts import Note
from skillkit._model.items import Item, Skill
from skillkit._project import own_corpus
from skillkit._project.install import InstallOptions
from skillkit._project.install_root import InstallRoot
from skillkit._project.loading import LoadOptions
from skillkit._project.plan import Plan
from skillkit._project.unmanaged import UnmanagedItems
from skillkit._read.discover import Candidate
from skillkit._read.duplicates import essence
from skillkit._render.instructions import STANDARD_FILE
from skillkit._sources import own
from skillkit._sources.spec import Source


def plan_adoption(
    site: InstallRoot, named: Sequence[str] | None, reading: LoadOptions
) -> tuple[Plan, dict[str, list[str]]]:
    """The plan, and for each new file of the corpus the files that it came from."""
    in_use = [*(site.config.harnesses or ()), *site.plugins.in_use(site.root)]
    harnesses = site.plugins.expand(named or in_use or ["all"])
    adoption = UnmanagedItems(site, site.plugins.require(harnesses), instructions=True)
    problems = adoption.folder.problems
    if problems and not reading.skip_invalid:
        remedy = "Nothing was written. Mend these, or leave them where they are: --skip-invalid."
        raise SkillkitError(*problems, remedy=remedy)
    if not adoption.settled.ids and not site.is_set_up:
        raise UsageError(f"found no skills, rules, agents or commands to adopt in {site.root}")

    files, origins = _corpus_files(adoption)
    sources: list[Source] | None = None if site.is_set_up else []
    choice = InstallOptions(
        sources=sources, harnesses=harnesses, displaced=_originals(adoption), user_owned_files=files
    )
    plan = own_corpus.plan_with(site, choice, reading)
    notes = (*adoption.notes, *adoption.settled.notes, *(Note(f"skipped {problem}") for problem in problems))
    plan.notes[:0] = (("", note) for note in notes)
    return plan, origins


def _corpus_files(found: UnmanagedItems) -> tuple[dict[str, Content], dict[str, list[str]]]:
    items, ids = found.settled.items, found.settled.ids
    present = {item.id: item for corpus in own.project_layer(found.site.root, ()) for item in corpus.items}
    links = own_corpus.moving_in(list(items.values()), {candidate.path: id for candidate, id in ids.items()})
    files: dict[str, Content] = {}
    origins, clashes = {}, []
    for id, item in items.items():
        candidates = [candidate for candidate in ids if ids[candidate] == id]
        if id in present and essence(present[id]) != essence(item):
            message = f"differs from the {item.kind} '{item.name}' in {OWN}; rename or remove one"
            clashes.append(Problem(message, found.folder.show(item.path)))
        elif id not in present and item.body.strip() != found.user_files.text(STANDARD_FILE).strip():
            candidate = next(c for c in candidates if c.path == item.path)
            files |= own_corpus.files_of(item, own_corpus.relinked(links, item, _text(candidate, item)))
            origins[own_corpus.own_path(item)] = [found.folder.show(c.path) for c in candidates]
    if clashes:
        raise SkillkitError(*clashes, remedy="Nothing was written.")
    return files, origins


def _originals(hand_made: UnmanagedItems) -> set[str]:
    """The adopted files and the links that lead to them. Left in place, they would arrive twice."""
    found = set()
    for candidate in hand_made.settled.ids:
        item = hand_made.read[candidate]
        attached = [file.path for file in item.files] if isinstance(item, Skill) else []
        for path in (candidate.path, *(candidate.path.parent / name for name in attached)):
            spelt = hand_made.folder.show(path)
            inner = [name for name in (spelt, *parents(spelt)) if "/" in name or name == spelt]
            found |= {hand_made.site.tree.locate(n) for n in inner if (hand_made.site.root / n).is_symlink()}
            real = hand_made.folder.show(Path(os.path.realpath(path)))
            # What a link brings in from the repository's other folders may have other uses.
            found |= {real} if real.startswith(".") or real == spelt else set()
    return found


def _text(candidate: Candidate, item: Item) -> str:
    """The author's own text, but in the corpus's dialect and under the item's name."""
    text = decode_text(candidate.path.read_bytes())
    text = candidate.translate(text) if candidate.translate else text
    if item.kind not in ("skill", "agent"):
        return text
    header, rule, body = text.partition("\n---")
    return re.sub(r"(?m)^name: *['\"]?[a-z0-9-]+['\"]? *$", f"name: {item.name}", header) + rule + body
