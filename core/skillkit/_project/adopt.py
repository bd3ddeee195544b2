"""Making a repository's own harness files its corpus."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from skillkit._base.disk import disk
from skillkit._base.errors import Problem, SkillkitError, UsageError
from skillkit._base.paths import OWN
from skillkit._base.text import decode_text, some
from skillkit._disk.tree import Content, parents
from skillkit._model.artifacts import Note
from skillkit._model.items import Item
from skillkit._project import own_corpus
from skillkit._project.adopt_trees import AdoptedParts
from skillkit._project.install import InstallOptions
from skillkit._project.install_root import InstallRoot
from skillkit._project.plan import InternalPlan
from skillkit._project.source_reader import LoadOptions
from skillkit._project.sources import saved_sources
from skillkit._project.tool_output import ToolOutput
from skillkit._project.unmanaged import UnmanagedItems
from skillkit._read.dialects.tool_tree import ToolTree
from skillkit._read.discover import Candidate
from skillkit._read.duplicates import comparable
from skillkit._read.folder import Folder
from skillkit._read.tool_trees import find_trees
from skillkit._read.write_back import with_dialect
from skillkit._render.instructions import STANDARD_FILE
from skillkit._sources import own
from skillkit._sources.spec import FolderSource, Source


def plan_adoption(
    project: InstallRoot, named: Sequence[str] | None, load_options: LoadOptions
) -> tuple[InternalPlan, dict[str, list[str]]]:
    """The plan, and for each new file of the corpus the files that it came from."""
    in_use = [*(project.config.harnesses or ()), *project.plugins.in_use(project.root)]
    harnesses = project.plugins.expand(named or in_use or ["all"])
    plugins = project.plugins.require(harnesses)
    folder = Folder(project.root, ".")
    trees = _trees(project, folder)
    output = ToolOutput(project, plugins, folder, trees)
    project.tree.drafts = output.drafts
    unmanaged = UnmanagedItems(project, plugins, instructions=True, trees=trees, gone=output.to_remove)
    parts = AdoptedParts(project, folder, trees)
    problems = list(dict.fromkeys([*folder.problems, *unmanaged.folder.problems]))
    if problems and not load_options.skip_invalid:
        remedy = "Nothing was written. Mend these, or leave them where they are: --skip-invalid."
        raise SkillkitError(*problems, remedy=remedy)
    if not (unmanaged.resolved.ids or parts.files or project.is_set_up):
        left_out = [f"{folder.show(entry.path)} ({entry.reason})" for entry in folder.left_out]
        raise UsageError(
            f"found no skills, rules, agents or commands to adopt in {project.root}",
            remedy=f"Left in place: {some(left_out, 10)}." if left_out else "",
        )

    files, origins = _corpus_files(unmanaged)
    sources: list[Source] | None = None if project.is_set_up else []
    moved = _originals(unmanaged) | parts.originals()
    copies, differing = _copies(unmanaged)
    options = InstallOptions(
        sources=sources,
        harnesses=harnesses,
        to_remove=moved | copies | output.to_remove,
        user_owned_files=files | parts.files,
    )
    plan = own_corpus.plan_with(project, options, load_options, parts.new_tables)
    notes = (
        *unmanaged.notes,
        *(Note(remark, id) for found, id in unmanaged.resolved.ids.items() for remark in found.remarks),
        *differing,
        *output.notes,
        *parts.notes,
        *parts.leftovers(moved),
        *unmanaged.resolved.notes,
        *(Note(f"skipped {problem}") for problem in problems),
    )
    plan.rendered.notes[:0] = (("", note) for note in notes)
    return plan, origins | parts.origins


def _trees(project: InstallRoot, folder: Folder) -> list[ToolTree]:
    """The project's own: not a package that it depends on, and not a tree that is one of its sources."""
    sources = {source.path.resolve() for source in saved_sources(project) if isinstance(source, FolderSource)}
    trees = []
    for tree in find_trees(folder, adopting=True):
        if tree.root != folder.root:
            folder.leave_out(tree.root, "it is a package of its own; install it as a source")
        elif sources.isdisjoint((tree.root, *tree.folders)):
            trees.append(tree)
    return trees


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
        for path in (candidate.path, *(file.origin for file in item.files if file.origin)):
            found |= _with_links(unmanaged, path)
        if candidate.path != item.path:  # It leads to the same files, perhaps through links of its own.
            for file in item.files:
                found |= _with_links(unmanaged, candidate.path.parent / file.path)
    return found


def _copies(unmanaged: UnmanagedItems) -> tuple[set[str], list[Note]]:
    """What other tools generated from the adopted items, and a note for each that says something else."""
    found: set[str] = set()
    notes = []
    bodies = [_words(item.body) for item in unmanaged.items.values()]
    for copy in unmanaged.copies:
        for path in unmanaged.folder.files(copy.path.parent) if copy.kind == "skill" else [copy.path]:
            found |= _with_links(unmanaged, path)
        if not disk.exists(copy.path):
            continue
        words = _words(disk.read(copy.path).decode(errors="replace"))
        if copy.path.suffix != ".toml" and not any(words.endswith(body) for body in bodies):
            message = "it differs from the item that it was generated from, and is kept only in the backup"
            notes.append(Note(message, unmanaged.folder.show(copy.path)))
    return found, notes


def _words(text: str) -> str:
    """Without what a tool rewrites as it copies: spacing, links and placeholders."""
    return " ".join(re.sub(r"\]\([^)\n]*\)|\$\S+", "", text).split())


def _with_links(unmanaged: UnmanagedItems, path: Path) -> set[str]:
    """A file to take away, and the links that lead to it."""
    project, spelt = unmanaged.project, unmanaged.folder.show(path)
    inner = [name for name in (spelt, *parents(spelt)) if "/" in name or name == spelt]
    found = {project.tree.locate(name) for name in inner if (project.root / name).is_symlink()}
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
