"""Reading a project's sources, each at its pinned commit or at the one that it moves to."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from skillkit._base.errors import Problem, UsageError
from skillkit._disk.lock import PROJECT_FORMAT, Lock, Pin
from skillkit._model.config import Config
from skillkit._model.corpus import Corpus, RemotePlugin
from skillkit._model.kinds import KINDS
from skillkit._plugins.registry import BUILT_IN, Plugin
from skillkit._project.allowed_sources import require_allowed
from skillkit._project.install_root import InstallRoot
from skillkit._project.partial_reading import Only, PartialReading, fetch_first_files
from skillkit._read.corpus import read_corpus
from skillkit._read.dialects import BUILT_IN_READERS
from skillkit._select.selectors import bare_name
from skillkit._sources.fetch import OpenSource, open_source, readers_of
from skillkit._sources.spec import STARTER, GitSource, Revision, Source, parse_source

_MOST_FETCHES = 8
"""At one time."""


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
        self._moving = set(options.update)
        self._readers = readers_of(_reading_plugins(project, config, sources, options))
        self._opened: dict[str, OpenSource] = {}
        self._readings: dict[tuple[str, bool], PartialReading] = {}

    def read(self, source: Source, *, with_unpublished: bool = False, only: Only = None) -> Corpus:
        """With `only`, a file that those picks do not need may be empty, and its mistakes go unseen."""
        key = source.text, with_unpublished
        if key not in self._readings:
            self._readings[key] = self._reading(self._open(source, only), with_unpublished=with_unpublished)
        return self._readings[key].corpus(only)

    def fetch_side_by_side(self, sources: Mapping[Source, Only]) -> None:
        """Spares `read` the wait for one server after another."""
        waiting = [s for s in sources if isinstance(s, GitSource) and s.text not in self._opened]
        if len(waiting) < 2:
            return
        from concurrent.futures import ThreadPoolExecutor

        from skillkit._sources import git_program

        def fetch(source: Source) -> None:
            try:
                fetch_first_files(self._open(source, sources[source]), sources[source])
            except UsageError:
                if not git_program.may_ask():  # Otherwise `read` tries again, and git may then ask.
                    raise

        for source in waiting:
            require_allowed(self.project, source)
        with ThreadPoolExecutor(_MOST_FETCHES, initializer=git_program.ask_nothing_in_this_thread) as pool:
            list(pool.map(fetch, waiting))

    def remote_plugins(self, source: Source, corpus: Corpus, names: Collection[str]) -> list[Corpus]:
        """Those of a marketplace's plugins in other repositories that have one of these lowercase names."""
        chosen = [(p, self._source_of(p, source)) for p in corpus.remote_plugins if p.name.lower() in names]
        if source.text in self.options.update:
            self._moving.update(its_source.text for _, its_source in chosen)
        self.fetch_side_by_side({its_source: None for _, its_source in chosen})
        return [
            self._reading(self._open(its_source, None), offered_as=plugin).corpus(None)
            for plugin, its_source in chosen
        ]

    def earlier_pin(self, text: str) -> Pin | None:
        """The lock's pin for a source, or for its repository and folder at another ref."""
        if text in self.lock.sources:
            return self.lock.sources[text]
        identity = parse_source(text, self.project.root).identity
        same = (t for t in self.lock.sources if parse_source(t, self.project.root).identity == identity)
        return next((self.lock.sources[other] for other in same), None)

    def _open(self, source: Source, only: Only) -> OpenSource:
        if source.text not in self._opened:
            require_allowed(self.project, source)
            pin = self._pin(source)
            is_subfolder = isinstance(source, GitSource) and bool(source.subfolder)
            # A third party's reader may open any file, without a word to us.
            only_the_core_reads = self._readers.keys() <= {*BUILT_IN_READERS, BUILT_IN}
            in_part = only_the_core_reads and (only is not None or is_subfolder)
            opened = open_source(source, pin.commit if pin else None, self.options.progress, in_part=in_part)
            if not only_the_core_reads:
                opened.fetch_every_file()
            self._opened[source.text] = opened
        return self._opened[source.text]

    def _reading(
        self, opened: OpenSource, *, with_unpublished: bool = False, offered_as: RemotePlugin | None = None
    ) -> PartialReading:
        source = opened.source
        if opened.checkout:
            pin = self._pin(source)
            revision = Revision(pin.commit, pin.tag) if pin else opened.checkout.revision
            self.revisions.setdefault(source.text, revision)
        # An older lock does not say which of its items are unpublished, so any of them may be.
        keep = self.lock.kept if self.lock.format >= PROJECT_FORMAT else _original_ids(self.project)
        read = partial(
            read_corpus,
            name=source.name,
            readers=self._readers,
            keep=keep,
            with_unpublished=with_unpublished,
            offered_as=offered_as,
        )
        return PartialReading(opened, read)

    def _pin(self, source: Source) -> Pin | None:
        return None if source.text in self._moving else self.lock.sources.get(source.text)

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
        original = bare_name(selector).strip().lower()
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
