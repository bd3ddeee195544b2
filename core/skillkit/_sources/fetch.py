"""From a source to its corpus."""

from collections.abc import Callable, Collection, Iterable

from skillkit._base.disk import disk
from skillkit._base.errors import Problem, UsageError
from skillkit._model.corpus import Corpus, RemotePlugin
from skillkit._plugins.registry import Plugin
from skillkit._read.corpus import read_corpus
from skillkit._read.dialects import BUILT_IN_READERS, Readers
from skillkit._read.folder import Folder
from skillkit._sources.spec import STARTER, GitSource, Revision, Source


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
    with_unpublished: bool = False,
    offered_as: RemotePlugin | None = None,
) -> tuple[Corpus, Revision | None]:
    """The corpus, and for a git source its commit."""
    revision = None
    if isinstance(source, GitSource):
        source, revision, folder = _from_git(source, pinned, progress)
    elif disk.is_dir(source.path):
        folder = Folder(source.path, source.text, ask_git=source.text != STARTER)
    else:
        cause = "is a file; name the folder that holds it" if disk.exists(source.path) else "no such folder"
        raise UsageError(Problem(cause, source.text))
    return read_corpus(
        folder, source.name, readers, keep=keep, with_unpublished=with_unpublished, offered_as=offered_as
    ), revision


def place_of(source: Source) -> str:
    """What two spellings of one source have in common. For a web page's URL, this may ask the repository."""
    if not (isinstance(source, GitSource) and source.place):
        return source.identity
    from skillkit._sources.git import likely_readings

    return likely_readings(source)[0].identity


def _from_git(
    source: GitSource, pinned: str | None, progress: Callable[[str], None]
) -> tuple[GitSource, Revision, Folder]:
    from skillkit._sources.git import checkout, likely_readings

    readings = likely_readings(source, ask_again=not pinned)
    # A pin outlives its branch. The commit's own folders then show where the branch's name ended.
    for reading in readings if pinned else readings[:1]:
        revision, repository = checkout(reading, pinned, progress)
        folder = Folder(repository / reading.subfolder, source.text, repository)
        if folder.holds(folder.root) and disk.is_dir(folder.root):
            return reading, revision, folder
        if folder.holds(folder.root) and disk.exists(folder.root):
            cause = f"'{reading.subfolder}' is a file; name the folder that holds it"
            raise UsageError(Problem(cause, source.text))
    raise UsageError(Problem(f"has no folder '{readings[0].subfolder}'", source.text))
