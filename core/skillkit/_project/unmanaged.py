"""The items in a project's harness folders that skillkit did not write."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

from skillkit._disk.owned import Owned
from skillkit._disk.project_files import ProjectFiles
from skillkit._model.artifacts import LEFT_IN_PLACE, Note
from skillkit._model.harness import Location
from skillkit._model.items import Item, Rule
from skillkit._plugins.registry import Plugin
from skillkit._project.install_root import InstallRoot
from skillkit._project.sources import saved_sources
from skillkit._read.dialects import Reader
from skillkit._read.dialects.tool_tree import ToolTree
from skillkit._read.discover import Candidate, scan
from skillkit._read.duplicates import Resolved, resolve_duplicates
from skillkit._read.folder import Folder
from skillkit._read.markdown_items import MarkdownReader
from skillkit._read.tool_trees import TreeOutput, tree_candidates
from skillkit._render.instructions import STANDARD_FILE
from skillkit._sources.fetch import readers_of
from skillkit._sources.spec import FolderSource

_NEUTRAL_FOLDER = re.compile(r"\.agents/|(?:\.[^/]+/|\.)ai/")


class UnmanagedItems:
    """With `instructions`, files such as a harness's own instruction file count as universal rules.

    The items of `trees` count too, in place of the copies that their tools generated. `gone` are files to
    pass over.
    """

    def __init__(
        self,
        project: InstallRoot,
        plugins: Sequence[Plugin],
        *,
        instructions: bool,
        folder: Folder | None = None,
        trees: Sequence[ToolTree] = (),
        gone: Collection[str] = (),
    ) -> None:
        self.project = project
        self.plugins = plugins
        self.folder = folder or Folder(project.root, ".")
        self.owned = Owned(project.tree, project.history)
        self.user_files = ProjectFiles(project.tree, project.history, gone)
        self.notes: list[Note] = []
        self.instruction_paths: set[Path] = set()
        """The instruction files among the items."""
        self._with_instructions = instructions
        readers = readers_of(plugins)
        in_root = {plugin.name: partial(self._locations, readers[plugin.name]) for plugin in plugins}
        candidates = scan(self.folder, in_root, adopting=True)
        self.copies: list[Candidate] = []
        """The files that a tool generated from an item in its tree."""
        reader, originals = MarkdownReader(self.folder), tree_candidates(self.folder, trees)
        self.read = reader.read(originals)
        output = TreeOutput(trees, unreadable={c.path for c in originals if c not in self.read})
        self.read |= reader.read(self._without_copies(output, filter(self._is_unmanaged, candidates)))

    @cached_property
    def items(self) -> dict[str, Item]:
        resolved = with_unique_names(self.folder, self.read)
        return {id: item for id, item in resolved.items.items() if isinstance(item, Item)}

    def _without_copies(self, output: TreeOutput, candidates: Iterable[Candidate]) -> list[Candidate]:
        others = []
        for candidate in candidates:
            if output.is_of_a_dependency(candidate.path):
                message = "left in place: it comes from a package that the project depends on"
                self.notes.append(Note(message, self.folder.display_path(candidate.path)))
            elif output.generator_of(candidate):
                self.copies.append(candidate)
            else:
                others.append(candidate)
        return others

    def _locations(self, reader: Reader, folder: Path) -> Iterator[Location]:
        files = self.user_files
        for location in reader(folder) if folder == self.project.root else ():
            path = self.folder.display_path(location.path)
            if not location.instructions:
                yield location
            elif not (self._with_instructions and files.has(path)) or files.real(path) == files.real(
                STANDARD_FILE
            ):
                continue
            elif files.imports(path):
                self.notes.append(Note(f"{LEFT_IN_PLACE}: its @imports work only there", path))
            else:
                self.instruction_paths.add(location.path)
                yield replace(location, translate=partial(self._users_part, path))

    def _users_part(self, path: str, _whole_text: str) -> str:
        return self.user_files.text(path).replace("\r\n", "\n")

    def _is_unmanaged(self, candidate: Candidate) -> bool:
        """Not what we wrote, not a source, and not in the folder of a harness that we do not serve."""
        real, path = Path(os.path.realpath(candidate.path)), self.folder.display_path(candidate.path)
        sources = {
            source.path.resolve()
            for source in saved_sources(self.project)
            if isinstance(source, FolderSource)
        }
        if self.folder.display_path(real) in self.owned.files or any(
            map(real.is_relative_to, sources - {self.project.root})
        ):
            return False
        inside = path.partition("/")[2]
        is_in_place = inside.partition("/")[0].lower() not in ("worktrees", "plugins")
        is_served = any(path.startswith(f"{plugin.harness.folder}/") for plugin in self.plugins)
        return is_in_place and (is_served or not inside or bool(_NEUTRAL_FOLDER.match(path)))


def with_unique_names(folder: Folder, read: dict[Candidate, Item]) -> Resolved:
    """Equal rules become one, whatever their names."""
    firsts: dict[object, Item] = {}
    merged = dict(read)
    for candidate, item in read.items():
        if isinstance(item, Rule) and not item.is_living:
            merged[candidate] = firsts.setdefault((item.body, item.globs, item.on_request), item)
    return resolve_duplicates(folder, merged)
