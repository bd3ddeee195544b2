"""Making a repository's own harness files its corpus."""

from collections.abc import Sequence
from dataclasses import dataclass

from skillkit._base.errors import NOTHING_WRITTEN, Problem, SkillkitError, UsageError
from skillkit._base.paths import LOCAL
from skillkit._base.text import first_few
from skillkit._model.artifacts import SKIPPED, Note
from skillkit._model.items import Item
from skillkit._project.adoption.drafts import Drafts
from skillkit._project.adoption.found import Found
from skillkit._project.adoption.hooks import AdoptedHooks
from skillkit._project.adoption.instructions import Instructions
from skillkit._project.adoption.items import AdoptedItems
from skillkit._project.adoption.originals import copies, originals
from skillkit._project.adoption.own_manifest import OWN_MANIFEST, OwnManifest
from skillkit._project.adoption.permissions import adopt_permissions
from skillkit._project.adoption.references import References, unlist_rules
from skillkit._project.adoption.servers import adopt_servers
from skillkit._project.adoption.staying import what_stays
from skillkit._project.adoption.tool_output import ToolOutput
from skillkit._project.adoption.trees import AdoptedTrees
from skillkit._project.install import InstallOptions
from skillkit._project.install_root import InstallRoot
from skillkit._project.plan import InternalPlan
from skillkit._project.plan_with_new_files import plan_with_new_files
from skillkit._project.source_reader import LoadOptions
from skillkit._project.sources import saved_sources
from skillkit._project.unmanaged import UnmanagedItems
from skillkit._read.dialects.tool_tree import ToolTree
from skillkit._read.folder import Folder
from skillkit._read.tool_trees import find_trees
from skillkit._sources.spec import FolderSource


@dataclass(frozen=True, kw_only=True)
class Adoption:
    plan: InternalPlan
    origins: dict[str, list[str]]
    """For each new file of the corpus, the files that it came from."""
    notes: list[Note]
    """What stays and what was changed. No later run can say these again."""
    originals: list[Item]
    """The adopted items as they were read, with their mentions of moved files cut out."""


def plan_adoption(project: InstallRoot, named: Sequence[str] | None, load_options: LoadOptions) -> Adoption:
    in_use = [*(project.config.harnesses or ()), *project.plugins.in_use(project.root)]
    harnesses = project.plugins.expand(named or in_use or ["all"])
    folder = Folder(project.root, ".")
    drafts = Drafts(project, project.plugins.require(harnesses), folder)

    trees = _trees(project, folder)
    output = ToolOutput(drafts, trees)
    unmanaged = UnmanagedItems(
        project, drafts.plugins, instructions=True, folder=folder, trees=trees, gone=set(drafts.to_remove)
    )
    found = Found(drafts, unmanaged)
    instructions = Instructions(drafts, found)
    items = AdoptedItems(drafts, found)
    manifest = OwnManifest(project.tree)
    adopted_trees = AdoptedTrees(project, folder, trees, manifest)
    hooks = AdoptedHooks(drafts)
    notes = [*unmanaged.notes, *found.notes, *output.notes, *adopted_trees.notes, *hooks.notes]
    notes += instructions.notes()
    notes += adopt_servers(drafts, manifest)
    notes += adopt_permissions(drafts, manifest)
    skipped = _skipped(folder, load_options)
    if not (items.items or adopted_trees.files or hooks.files or manifest.origins or project.is_set_up):
        raise _nothing_to_adopt(folder, notes)

    items.write()
    moved = originals(unmanaged, {c: found.read[c] for cs in items.candidates.values() for c in cs})
    moved |= adopted_trees.originals()
    generated, differing = copies(unmanaged)
    drafts.remove(*moved, *generated)
    instructions.leave_placeholders()
    notes += [*items.notes, *differing, *adopted_trees.leftovers(moved)]
    notes += (Note(f"{SKIPPED} {problem}") for problem in skipped)
    notes += what_stays(drafts, {*(note.item for note in notes), *(problem.path for problem in skipped)})

    notes += unlist_rules(drafts, {found.path(c) for c in found.read if c.kind == "rule"})
    references = References({old: new for old, new in items.moves.items() if old not in project.tree.drafts})
    notes += references.update_user_files(drafts)
    files = items.files | adopted_trees.files | hooks.files | manifest.files()
    files = {path: references.in_file(content) for path, content in files.items()}
    personal = References(items.personal_moves)
    files |= {path: personal.in_file(file) for path, file in files.items() if path.startswith(f"{LOCAL}/")}
    options = InstallOptions(
        sources=None if project.is_set_up else [],
        harnesses=harnesses,
        to_remove=drafts.to_remove,
        user_owned_files=files,
    )
    origins = items.origins | adopted_trees.origins | hooks.origins
    if manifest.origins:
        origins[OWN_MANIFEST] = manifest.origins
    return Adoption(
        plan=plan_with_new_files(project, options, load_options, references.in_text(manifest.new_tables())),
        origins=origins,
        notes=list(dict.fromkeys(notes)),
        originals=[
            found.as_read[c].with_text(references.cut_out).with_text(personal.cut_out) for c in found.read
        ],
    )


def _skipped(folder: Folder, load_options: LoadOptions) -> list[Problem]:
    problems = list(dict.fromkeys(folder.problems))
    if problems and not load_options.skip_invalid:
        remedy = f"{NOTHING_WRITTEN} Mend these, or leave them where they are: --skip-invalid."
        raise SkillkitError(*problems, remedy=remedy)
    return problems


def _nothing_to_adopt(folder: Folder, notes: list[Note]) -> UsageError:
    left = [f"{folder.display_path(entry.path)} ({entry.reason})" for entry in folder.left_out]
    left += (f"{note.item} ({note.message.partition(': ')[2] or note.message})" for note in notes)
    return UsageError(
        f"found no skills, rules, agents or commands to adopt in {folder.root}",
        remedy=f"Left in place: {first_few(left, 10)}." if left else "",
    )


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
