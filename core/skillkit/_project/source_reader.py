"""Reading a project's sources, each at its pinned commit or at the one that it moves to."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass

from skillkit._base.errors import Problem, UsageError
from skillkit._disk.lock import PROJECT_FORMAT, Lock, Pin
from skillkit._model.config import Config
from skillkit._model.corpus import Corpus, RemotePlugin
from skillkit._model.kinds import KINDS
from skillkit._plugins.registry import Plugin
from skillkit._project.allowed_sources import require_allowed
from skillkit._project.install_root import InstallRoot
from skillkit._sources.fetch import fetch, readers_of
from skillkit._sources.spec import STARTER, GitSource, Revision, Source, parse_source


@dataclass(frozen=True, kw_only=True)
class LoadOptions:
    """How to read the sources."""

    update: Collection[str] = ()
    """The sources whose pins are to move."""
    update_readers: bool = False
    """Whether to decide anew which plugins read the sources."""
    trust: bool = False
    """Whether to take in the items that were withheld for want of consent."""
    skip_invalid: bool = False
    progress: Callable[[str], None] = lambda message: None
    overlay: Sequence[Corpus] = ()
    """Laid over the project's own corpus."""
    personal_overlay: Sequence[Corpus] = ()
    """Laid over the personal corpus."""


class SourceReader:
    """One run's reading. A source is asked for its commit once, however often it is read."""

    def __init__(
        self,
        project: InstallRoot,
        config: Config,
        sources: Sequence[Source],
        options: LoadOptions,
        lock: Lock,
    ) -> None:
        self.project = project
        self.lock = lock
        self.options = options
        self.revisions: dict[str, Revision] = {}
        """By the text of each git source that was read."""
        self._readers = readers_of(_reading_plugins(project, config, sources, options))
        self._corpora: dict[tuple[str, bool], Corpus] = {}

    def read(
        self,
        source: Source,
        *,
        with_unpublished: bool = False,
        moves: bool = False,
        offered_as: RemotePlugin | None = None,
    ) -> Corpus:
        key = source.text, with_unpublished
        if key not in self._corpora or offered_as:
            require_allowed(self.project, source)
            pinned = self._pinned(source, moves)
            keep = self.lock.kept if self.lock.format >= PROJECT_FORMAT else _original_ids(self.project)
            self._corpora[key], revision = fetch(
                source,
                self._readers,
                pinned.commit if pinned else None,
                self.options.progress,
                keep=keep,
                with_unpublished=with_unpublished,
                offered_as=offered_as,
            )
            if revision:
                self.revisions[source.text] = pinned or revision
        return self._corpora[key]

    def remote_plugins(self, source: Source, corpus: Corpus, names: Collection[str]) -> Iterator[Corpus]:
        """Those of a marketplace's plugins in other repositories that have one of these lowercase names."""
        for remote in corpus.remote_plugins:
            if remote.name.lower() in names:
                moves = source.text in self.options.update
                yield self.read(self._source_of(remote, source), moves=moves, offered_as=remote)

    def earlier_pin(self, text: str) -> Pin | None:
        """The lock's pin for a source, or for its repository and folder at another ref."""
        if text in self.lock.sources:
            return self.lock.sources[text]
        identity = parse_source(text, self.project.root).identity
        same = (t for t in self.lock.sources if parse_source(t, self.project.root).identity == identity)
        return next((self.lock.sources[other] for other in same), None)

    def _pinned(self, source: Source, moves: bool) -> Revision | None:
        if source.text in self.revisions:
            return self.revisions[source.text]
        pin = self.lock.sources.get(source.text)
        if not pin or moves or source.text in self.options.update:
            return None
        return Revision(pin.commit, pin.tag)

    def _source_of(self, remote: RemotePlugin, marketplace: Source) -> GitSource:
        source = parse_source(remote.source, self.project.root) if remote.source else None
        if not isinstance(source, GitSource):
            message = (
                f"its plugin '{remote.name}' is not in a git repository; download it, and name its folder"
            )
            raise UsageError(Problem(message, marketplace.text))
        if (
            source.is_on_this_machine
            and isinstance(marketplace, GitSource)
            and not marketplace.is_on_this_machine
        ):
            raise UsageError(
                Problem(f"its plugin '{remote.name}' names a folder on your machine", marketplace.text)
            )
        return source


def _original_ids(project: InstallRoot) -> set[str]:
    """The ids that the installed items have in their sources."""
    ids = set(project.lock.items)
    for selector, name in project.config.rename.items():
        original = selector.rpartition(":")[2].rpartition("/")[2].strip().lower()
        ids |= {f"{kind}/{original}" for kind in KINDS if f"{kind}/{name}" in ids}
    return ids


def _reading_plugins(
    project: InstallRoot, config: Config, sources: Sequence[Source], options: LoadOptions
) -> list[Plugin]:
    """The plugins whose own formats are read.

    Any installed one may read a source when it is added or updated. The lock then names those that did, and
    from there on the output does not depend on what else a teammate has installed.
    """
    plugins, lock = project.plugins, project.lock
    if options.update_readers:
        return list(plugins)
    if missing := [name for name in lock.readers if name not in plugins.loaded]:
        raise UsageError(
            *(
                Problem(
                    f"the sources were read with the plugin '{name}', which is not installed",
                    project.lock_path,
                )
                for name in missing
            ),
            remedy="Install it; or run `skillkit update` to go without the items that it reads.",
        )
    saved = {parse_source(text, project.root).text for text in project.config.sources or (STARTER,)}
    if lock.format < PROJECT_FORMAT or any(source.text not in saved for source in sources):
        return list(plugins)
    named = {*lock.readers, *plugins.expand(config.harnesses or ())}
    return [plugin for plugin in plugins if plugin.name in named]
