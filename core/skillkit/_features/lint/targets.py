"""Finds the corpora, or the part of one, that lint is to check."""

from dataclasses import dataclass
from pathlib import Path

from skillkit._base.errors import Problem, UsageError
from skillkit._base.paths import OWN
from skillkit._plugins.registry import Plugins
from skillkit._project.find_corpus import corpora_at_hand, corpora_of, enclosing_corpus
from skillkit._project.nested import projects_in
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
    if path.name.lower() == "skill.md":
        path = path.parent
    if not path.is_dir():
        raise UsageError(Problem("is a file; name the folder of its corpus", text))
    return Target(path, path)


def nearby(cwd: Path, plugins: Plugins) -> list[Target]:
    return [Target(root, root) for root in corpora_at_hand(cwd, plugins)]


def below(folder: Path, plugins: Plugins) -> list[Target]:
    """The corpora of each project and each subtree of a monorepo."""
    roots = []
    for project in dict.fromkeys([folder, *projects_in(folder)]):
        roots += corpora_of(project, plugins)
        roots += (project / subtree / OWN for subtree in subtrees(project))
    return [Target(root, root) for root in dict.fromkeys(roots)]
