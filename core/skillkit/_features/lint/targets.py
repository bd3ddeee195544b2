"""Finds the corpora, or the part of one, that lint is to check."""

from dataclasses import dataclass
from pathlib import Path

from skillkit._base.errors import Problem, UsageError
from skillkit._base.paths import OWN, PACK_LOCK
from skillkit._plugins.registry import Plugins
from skillkit._project.find_corpus import corpora_at_hand, corpora_of, enclosing_corpus
from skillkit._project.monorepo import projects_in
from skillkit._read.folder import Folder
from skillkit._read.published import generated_files
from skillkit._sources.spec import STARTER, FolderSource, parse_source
from skillkit._sources.subtrees import subtrees


@dataclass(frozen=True)
class Target:
    root: Path
    part: Path
    """The root, or the folder or file in it that was asked for."""

    def covers(self, path: Path) -> bool:
        return path.is_relative_to(self.part)


def named(text: str, cwd: Path) -> Target:
    """A part of a corpus is read with the whole, whose variables and ignores apply to it."""
    path = cwd / Path(text).expanduser()
    if text == STARTER and not path.exists() and isinstance(starter := parse_source(text, cwd), FolderSource):
        path = starter.path
    if not path.exists():
        raise UsageError(Problem("no such folder", text))
    path = path.resolve()
    if root := enclosing_corpus(path):
        return Target(root, path)
    _refuse_packed(path, text)
    if path.name.lower() == "skill.md":
        path = path.parent
    if not path.is_dir():
        raise UsageError(Problem("is a file; name the folder of its corpus", text))
    return Target(path, path)


def nearby(cwd: Path, plugins: Plugins) -> list[Target]:
    roots = corpora_at_hand(cwd, plugins)
    if roots == [cwd] and not enclosing_corpus(cwd):
        _refuse_packed(cwd, str(cwd))
    return [Target(root, root) for root in roots]


def _refuse_packed(path: Path, text: str) -> None:
    """A finding there could not be mended there, and `--fix` would edit generated files."""
    for tree in (path, *path.parents):
        if (tree / PACK_LOCK).is_file():
            folder = Folder(tree, "")
            generated = generated_files(folder)
            files = (file for file in folder.all_files if file.is_relative_to(path) and file.suffix == ".md")
            if all(str(file) in generated for file in files):
                raise UsageError(Problem("was written by `skillkit pack`; lint its corpus instead", text))


def below(folder: Path, plugins: Plugins) -> list[Target]:
    """The corpora of each project and each subtree of a monorepo."""
    roots = []
    for project in dict.fromkeys([folder, *projects_in(folder)]):
        roots += corpora_of(project, plugins)
        roots += (project / subtree / OWN for subtree in subtrees(project))
    return [Target(root, root) for root in dict.fromkeys(roots)]
