"""Other tools' trees in a source, and telling their items from the copies that those tools generate."""

import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from skillkit._base.disk import disk
from skillkit._base.paths import MANIFEST, OWN
from skillkit._read.dialects import tree_hooks
from skillkit._read.dialects.tool_tree import ToolTree, TreeFile
from skillkit._read.discover import Candidate, is_passed_over, plugin_folders
from skillkit._read.folder import Folder
from skillkit._read.names import slug
from skillkit._read.plugins import FoundPlugins

_SIGNS_OF_A_TREE = (".rulesync", ".ruler", ".apm", "apm.yml")
_DECLARED_NAME = re.compile(r"(?m)^name: *(.+)$")


def find_trees(folder: Folder, *, adopting: bool = False) -> list[ToolTree]:
    """Hooks that were adopted from a tree still count as one, unless it is their project that is adopting."""
    packages = [] if adopting else plugin_folders(folder)
    trees = []
    if _may_hold_trees(folder, packages):
        from skillkit._read.dialects import apm, ruler, rulesync  # Few sources need them.

        trees = [*rulesync.read(folder), *ruler.read(folder), *apm.read(folder, packages)]
    return trees if adopting else [*trees, *tree_hooks.read_adopted(folder)]


def _may_hold_trees(folder: Folder, packages: Sequence[Path]) -> bool:
    roots = (folder.root, *packages)
    return folder.root.name in _SIGNS_OF_A_TREE or any(
        disk.exists(root / name) for root in roots for name in _SIGNS_OF_A_TREE
    )


def tree_candidates(folder: Folder, trees: Iterable[ToolTree]) -> list[Candidate]:
    return [_candidate(folder, tree, file) for tree in trees for file in tree.files]


def _candidate(folder: Folder, tree: ToolTree, file: TreeFile) -> Candidate:
    name = f"{tree.tool}-{file.name}" if is_passed_over(file.kind, slug(file.name)) else file.name
    package = tree.root.name if folder.root in tree.root.parents else ""
    return Candidate(
        file.kind,
        file.path,
        name,
        package,
        translate=(lambda _: file.text) if file.is_translated else None,
        dialect="" if file.kind == "skill" else tree.dialect,
        remarks=file.remarks,
    )


class TreeOutput:
    """Says what the trees have to do with a file that the usual search found."""

    def __init__(self, trees: Sequence[ToolTree], unreadable: Collection[Path] = ()) -> None:
        self._folders = {base for tree in trees for base in tree.folders}
        self._dependencies = {path for tree in trees for path in tree.dependencies}
        self._originals: dict[tuple[Path, str, str], ToolTree] = {}
        for tree in trees:
            for file in tree.files:
                if file.kind in tree.copied_kinds and file.path not in unreadable:
                    self._add_copies(tree, file)

    def _add_copies(self, tree: ToolTree, file: TreeFile) -> None:
        # Where a harness has no subfolders, a copy has only the file's own name.
        names = {file.name} if file.kind == "skill" else {file.name, file.path.name.partition(".")[0]}
        if declared := _DECLARED_NAME.search(file.text.partition("\n---")[0]):
            names.add(declared[1])
        for name in names:
            self._originals[tree.root, file.kind, slug(name)] = tree

    def is_in_a_tree(self, path: Path) -> bool:
        return not self._folders.isdisjoint(path.parents)

    def is_of_a_dependency(self, path: Path) -> bool:
        return not self._dependencies.isdisjoint((path, *path.parents))

    def generator_of(self, candidate: Candidate) -> ToolTree | None:
        """The tree whose tool writes this file: it lies in a harness's folder, under an item's name."""
        for parent in candidate.path.parents:
            tree = self._originals.get((parent.parent, candidate.kind, slug(candidate.name)))
            if tree and parent.name.startswith(".") and parent.name != OWN:
                return tree
        return None


def publishes(tree: ToolTree, plugins: FoundPlugins) -> bool:
    """Beside a plugin's or a marketplace's manifest, a tree is for working on the repository itself."""
    if not plugins.lists_everything or disk.exists(tree.source.root / MANIFEST):
        return True
    return tree.is_package and any(plugin.root == tree.root for plugin in plugins.local)


def with_trees(
    folder: Folder, trees: list[ToolTree], found: list[Candidate]
) -> tuple[list[Candidate], dict[Candidate, str]]:
    """The files to read, and those that are read only for a project that has them, each with the reason."""
    if not trees:
        return found, {}
    output, own = TreeOutput(trees), tree_candidates(folder, trees)
    real_paths = {folder.real(candidate.path) for candidate in own}
    explained = {entry.path for entry in folder.left_out} | set(map(Path, folder.files_read))
    others, reasons = [], {}
    for candidate in found:
        path = candidate.path
        if output.is_in_a_tree(path):
            if explained.isdisjoint((path, *path.parents)):
                others.append(candidate)
        elif output.is_of_a_dependency(path):
            reasons[candidate] = "it comes from a package that the source depends on"
        elif folder.real(path) in real_paths:
            continue  # a link into the tree, or the file that the tree links to
        elif tree := output.generator_of(candidate):
            copy = path.parent if candidate.kind == "skill" else path
            folder.leave_out(copy, f"{tree.tool} generates it from an item in its tree")
        else:
            others.append(candidate)
    return [*own, *others], reasons
