"""Making a repository's own harness files its corpus."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from skillkit._base.disk import disk
from skillkit._base.errors import Problem, SkillkitError, UsageError
from skillkit._base.paths import OWN
from skillkit._base.text import decode_text
from skillkit._disk.tree import Content, parents
from skillkit._model.artifacts import Note
from skillkit._model.items import Item
from skillkit._project import own_corpus
from skillkit._project.install import InstallOptions
from skillkit._project.install_root import InstallRoot
from skillkit._project.loading import LoadOptions
from skillkit._project.plan import InternalPlan
from skillkit._project.unmanaged import UnmanagedItems
from skillkit._read.discover import Candidate
from skillkit._read.duplicates import comparable
from skillkit._read.write_back import with_dialect
from skillkit._render.instructions import STANDARD_FILE
from skillkit._sources import own
from skillkit._sources.spec import Source


def plan_adoption(
    project: InstallRoot, named: Sequence[str] | None, load_options: LoadOptions
) -> tuple[InternalPlan, dict[str, list[str]]]:
    """The plan, and for each new file of the corpus the files that it came from."""
    in_use = [*(project.config.harnesses or ()), *project.plugins.in_use(project.root)]
    harnesses = project.plugins.expand(named or in_use or ["all"])
    unmanaged = UnmanagedItems(project, project.plugins.require(harnesses), instructions=True)
    problems = unmanaged.folder.problems
    if problems and not load_options.skip_invalid:
        remedy = "Nothing was written. Mend these, or leave them where they are: --skip-invalid."
        raise SkillkitError(*problems, remedy=remedy)
    if not unmanaged.resolved.ids and not project.is_set_up:
        raise UsageError(f"found no skills, rules, agents or commands to adopt in {project.root}")

    files, origins = _corpus_files(unmanaged)
    sources: list[Source] | None = None if project.is_set_up else []
    options = InstallOptions(
        sources=sources, harnesses=harnesses, to_remove=_originals(unmanaged), user_owned_files=files
    )
    plan = own_corpus.plan_with(project, options, load_options)
    notes = (
        *unmanaged.notes,
        *unmanaged.resolved.notes,
        *(Note(f"skipped {problem}") for problem in problems),
    )
    plan.rendered.notes[:0] = (("", note) for note in notes)
    return plan, origins


def _corpus_files(found: UnmanagedItems) -> tuple[dict[str, Content], dict[str, list[str]]]:
    items, ids = found.items, found.resolved.ids
    present = {
        item.id: item
        for corpus in own.project_layer(found.project.root, ())
        for item in corpus.markdown_items
    }
    links = own_corpus.links_into(items.values(), {candidate.path: id for candidate, id in ids.items()})
    files: dict[str, Content] = {}
    origins, clashes = {}, []
    for id, item in items.items():
        candidates = [candidate for candidate in ids if ids[candidate] == id]
        if id in present and comparable(present[id]) != comparable(item):
            message = f"differs from the {item.kind} '{item.name}' in {OWN}; rename or remove one"
            clashes.append(Problem(message, found.folder.show(item.path)))
        elif id not in present and item.body.strip() != found.user_files.text(STANDARD_FILE).strip():
            candidate = next(c for c in candidates if c.path == item.path)
            files |= own_corpus.files_of(item, own_corpus.relinked(links, item, _text(candidate, item)))
            origins[own_corpus.own_path(item)] = [found.folder.show(c.path) for c in candidates]
    if clashes:
        raise SkillkitError(*clashes, remedy="Nothing was written.")
    return files, origins


def _originals(unmanaged: UnmanagedItems) -> set[str]:
    """The adopted files and the links that lead to them. Left in place, they would arrive twice."""
    found = set()
    for candidate in unmanaged.resolved.ids:
        item = unmanaged.read[candidate]
        for path in (candidate.path, *(candidate.path.parent / file.path for file in item.files)):
            spelt = unmanaged.folder.show(path)
            inner = [name for name in (spelt, *parents(spelt)) if "/" in name or name == spelt]
            found |= {
                unmanaged.project.tree.locate(n) for n in inner if (unmanaged.project.root / n).is_symlink()
            }
            real = unmanaged.folder.show(Path(os.path.realpath(path)))
            # What a link brings in from the repository's other folders may have other uses.
            if real.startswith(".") or real == spelt:
                found.add(real)
    return found


def _text(candidate: Candidate, item: Item) -> str:
    """The author's own text, but marked with its dialect and under the item's name."""
    text = with_dialect(candidate.to_markdown(decode_text(disk.read(candidate.path))), item)
    if item.kind not in ("skill", "agent"):
        return text
    header, rule, body = text.partition("\n---")
    return re.sub(r"(?m)^name: *['\"]?[a-z0-9-]+['\"]? *$", f"name: {item.name}", header) + rule + body
