"""From a source to its corpus."""

from collections.abc import Callable
from pathlib import Path

from skillkit._base.errors import Problem, UsageError
from skillkit._model.corpus import Corpus
from skillkit._model.harness import Location
from skillkit._plugins.registry import Plugins
from skillkit._read.corpus import read_corpus
from skillkit._read.discover import Discoverer
from skillkit._read.folder import Folder
from skillkit._sources.spec import GitSource, Source


def native_locations(plugins: Plugins) -> Discoverer:
    def locations(folder: Path) -> list[Location]:
        return [location for plugin in plugins for location in plugin.discover(folder).locations]

    return locations


def fetch(
    source: Source,
    plugins: Plugins,
    pinned: str | None = None,
    progress: Callable[[str], None] = lambda _: None,
) -> tuple[Corpus, str | None]:
    """The corpus, and for a git source its commit."""
    commit = None
    if isinstance(source, GitSource):
        from skillkit._sources.git import checkout

        commit, repository = checkout(source, pinned, progress)
        folder = Folder(repository / source.subfolder, source.text, repository)
        if not (folder.holds(folder.root) and folder.root.is_dir()):
            raise UsageError(Problem(f"has no folder '{source.subfolder}'", source.text))
    elif source.path.is_dir():
        folder = Folder(source.path, source.text)
    else:
        cause = "is a file; name the folder that holds it" if source.path.exists() else "no such folder"
        raise UsageError(Problem(cause, source.text))
    return read_corpus(folder, source.name, native_locations(plugins)), commit
