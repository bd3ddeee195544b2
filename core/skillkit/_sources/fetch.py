"""From a source to its corpus."""

from collections.abc import Callable, Collection, Iterable

from skillkit._base.disk import disk
from skillkit._base.errors import Problem, UsageError
from skillkit._model.corpus import Corpus, RemotePlugin
from skillkit._plugins.registry import Plugin
from skillkit._read.corpus import read_corpus
from skillkit._read.dialects import BUILT_IN_READERS, Readers
from skillkit._read.folder import Folder
from skillkit._sources.spec import STARTER, GitSource, Source


def readers_of(plugins: Iterable[Plugin]) -> Readers:
    """The core's readers, and those of plugins for formats of their own."""
    return {plugin.name: plugin.locations for plugin in plugins} | dict(BUILT_IN_READERS)


def fetch(
    source: Source,
    readers: Readers,
    pinned: str | None = None,
    progress: Callable[[str], None] = lambda _: None,
    *,
    keep: Collection[str] = (),
    offered_as: RemotePlugin | None = None,
) -> tuple[Corpus, str | None]:
    """The corpus, and for a git source its commit."""
    commit = None
    if isinstance(source, GitSource):
        from skillkit._sources.git import checkout

        commit, repository = checkout(source, pinned, progress)
        folder = Folder(repository / source.subfolder, source.text, repository)
        if not (folder.holds(folder.root) and disk.is_dir(folder.root)):
            raise UsageError(Problem(f"has no folder '{source.subfolder}'", source.text))
    elif disk.is_dir(source.path):
        folder = Folder(source.path, source.text, ask_git=source.text != STARTER)
    else:
        cause = "is a file; name the folder that holds it" if disk.exists(source.path) else "no such folder"
        raise UsageError(Problem(cause, source.text))
    return read_corpus(folder, source.name, readers, keep=keep, offered_as=offered_as), commit
