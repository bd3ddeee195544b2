"""Finding the corpus that an author is working on."""

from pathlib import Path

from skillkit._base.paths import CONFIG, MANIFEST, OWN
from skillkit._model.kinds import KIND_FOLDERS
from skillkit._plugins.registry import Plugins
from skillkit._project.install_root import find_root, open_install_root
from skillkit._project.sources import saved_sources
from skillkit._sources.spec import STARTER, FolderSource

_ITEM_FOLDERS = ("skills", *KIND_FOLDERS)


def enclosing_corpus(path: Path) -> Path | None:
    """The folder with a corpus.toml that `path` is, or among whose items it lies."""
    for folder in (path, *path.parents):
        inside = path.relative_to(folder).parts
        is_corpus = folder.name == OWN or (folder / MANIFEST).is_file()
        if is_corpus and (not inside or inside[0].lower() in (*_ITEM_FOLDERS, MANIFEST)):
            return folder
        if (folder / ".git").exists():
            break
    return None


def corpus_to_extend(cwd: Path) -> Path:
    """The corpus that `cwd` is in, or else the project's own, which need not exist."""
    root = find_root(cwd)
    is_bare_corpus = _holds_items(root) and not (root / CONFIG).exists()
    return enclosing_corpus(cwd) or (root if is_bare_corpus else root / OWN)


def corpora_at_hand(cwd: Path, plugins: Plugins) -> list[Path]:
    """The corpus that `cwd` is in; or else those that the project keeps; or else `cwd` itself."""
    if root := enclosing_corpus(cwd):
        return [root]
    return corpora_of(find_root(cwd), plugins) or [cwd]


def corpora_of(folder: Path, plugins: Plugins) -> list[Path]:
    """Those that the project in `folder` keeps in itself."""
    project = open_install_root(folder, plugins)
    sources = (
        s.path.resolve() for s in saved_sources(project) if isinstance(s, FolderSource) and s.text != STARTER
    )
    roots = [folder for folder in sources if folder.is_relative_to(project.root) and folder.is_dir()]
    own = project.root / OWN
    # A root that is read as a corpus takes its `.skillkit` in.
    if project.is_set_up and project.root not in roots and (_holds_items(own) or (own / MANIFEST).exists()):
        roots.append(own)
    return roots


def _holds_items(folder: Path) -> bool:
    """`agents/` and `commands/` are common names for a program's code, too."""
    return any(next((folder / name).rglob("*.md*"), None) for name in _ITEM_FOLDERS)
