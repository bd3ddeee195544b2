"""From a source to its folder, and to the corpus in it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from skillkit._base.disk import disk
from skillkit._base.errors import Problem, UsageError
from skillkit._model.corpus import Corpus
from skillkit._plugins.registry import Plugin
from skillkit._read.corpus import read_corpus
from skillkit._read.dialects import BUILT_IN_READERS, Readers
from skillkit._sources.partial_folder import PartialFolder
from skillkit._sources.spec import STARTER, GitSource, Source

if TYPE_CHECKING:  # Only a git source pays for importing it.
    from skillkit._sources.git import Checkout


@dataclass(frozen=True)
class OpenSource:
    """A source whose folder is on the disk."""

    source: Source
    root: Path
    checkout: "Checkout | None" = None

    def folder(self, takes: Callable[[Path], bool]) -> PartialFolder:
        label = self.source.text
        if not self.checkout:
            return PartialFolder(self.root, label, ask_git=label != STARTER, takes=takes)
        commit = self.checkout.revision.commit
        return PartialFolder(self.root, label, self.checkout.folder, commit=commit, takes=takes)

    def fetch_every_file(self) -> None:
        if self.checkout and self.checkout.is_partial:
            self.checkout.fetch_files(self.checkout.files)


def readers_of(plugins: Iterable[Plugin]) -> Readers:
    """The core's readers, and those of plugins for formats of their own."""
    return {plugin.name: plugin.locations for plugin in plugins} | dict(BUILT_IN_READERS)


def fetch(source: Source, readers: Readers, progress: Callable[[str], None]) -> Corpus:
    """The corpus as it is now, with every file of its repository on the disk."""
    opened = open_source(source, None, progress, in_part=False)
    opened.fetch_every_file()
    return read_corpus(opened.folder(takes=lambda _: True), opened.source.name, readers)


def open_source(
    source: Source, pinned: str | None, progress: Callable[[str], None], *, in_part: bool
) -> OpenSource:
    """With `in_part`, a commit is fetched without its files. One in the cache may lack some either way."""
    if isinstance(source, GitSource):
        return _from_git(source, pinned, progress, in_part)
    if not disk.is_dir(source.path):
        cause = "is a file; name the folder that holds it" if disk.exists(source.path) else "no such folder"
        raise UsageError(Problem(cause, source.text))
    return OpenSource(source, Path(disk.real_path(source.path)))


def place_of(source: Source) -> str:
    """What two spellings of one source have in common. For a web page's URL, this may ask the repository."""
    if not (isinstance(source, GitSource) and source.place):
        return source.identity
    from skillkit._sources.git import likely_readings

    return likely_readings(source)[0].identity


def _from_git(
    source: GitSource, pinned: str | None, progress: Callable[[str], None], in_part: bool
) -> OpenSource:
    from skillkit._sources.git import checkout, likely_readings

    readings = likely_readings(source, ask_again=not pinned)
    # A pin outlives its branch. The commit's own folders then show where the branch's name ended.
    for reading in readings if pinned else readings[:1]:
        found = checkout(reading, pinned, progress, in_part=in_part)
        root = Path(disk.real_path(found.folder / reading.subfolder))
        if root.is_relative_to(found.folder) and disk.exists(root):
            if disk.is_dir(root):
                return OpenSource(reading, root, found)
            cause = f"'{reading.subfolder}' is a file; name the folder that holds it"
            raise UsageError(Problem(cause, source.text))
    raise UsageError(Problem(f"has no folder '{readings[0].subfolder}'", source.text))
