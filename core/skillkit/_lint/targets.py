"""Which corpora a run of lint is about."""

from dataclasses import dataclass
from pathlib import Path

from skillkit._errors import Problem, UsageError
from skillkit._layout import MANIFEST, OWN
from skillkit._plugins import Plugins
from skillkit._sources.spec import STARTER, FolderSource, parse_source
from skillkit._workflow.install import saved_sources
from skillkit._workflow.site import find_root, open_site

ITEM_FOLDERS = ("skills", "rules", "instructions", "agents", "commands", "prompts")


@dataclass(frozen=True)
class Target:
    root: Path
    part: Path
    """The root, or the folder or file in it that was asked for."""

    def covers(self, path: Path) -> bool:
        return path.is_relative_to(self.part)


def named(text: str, cwd: Path) -> Target:
    """A part of a corpus is read with the whole, whose variables and switches apply to it."""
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
    """The corpus that `cwd` is in; or else those that the project keeps; or else `cwd` itself."""
    if root := enclosing_corpus(cwd):
        return [Target(root, root)]
    site = open_site(find_root(cwd), plugins)
    folders = [
        s.path.resolve() for s in saved_sources(site) if isinstance(s, FolderSource) and s.text != STARTER
    ]
    roots = [folder for folder in folders if folder.is_relative_to(site.root) and folder.is_dir()]
    has_own = any((site.root / OWN / name).exists() for name in (*ITEM_FOLDERS, MANIFEST))
    is_corpus = any((site.root / name).is_dir() for name in ITEM_FOLDERS) and not site.is_set_up
    if has_own and not is_corpus and site.root not in roots:
        roots.append(site.root / OWN)
    return [Target(root, root) for root in roots or [cwd]]


def enclosing_corpus(path: Path) -> Path | None:
    """The folder with a corpus.toml that `path` is, or among whose items it lies."""
    for folder in (path, *path.parents):
        inside = path.relative_to(folder).parts
        is_corpus = folder.name == OWN or (folder / MANIFEST).is_file()
        if is_corpus and (not inside or inside[0].lower() in (*ITEM_FOLDERS, MANIFEST)):
            return folder
        if (folder / ".git").exists():
            break
    return None
