"""From a configuration to a selection: fetch the sources, add the layers, and choose."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from skillkit._base.errors import NOTHING_WRITTEN, Problem, SkillkitError, UsageError
from skillkit._base.paths import MANIFEST
from skillkit._base.text import shown, some
from skillkit._disk.lock import PROJECT_FORMAT, Lock, Pin
from skillkit._model.artifacts import LEFT_OUT, Note
from skillkit._model.config import Config
from skillkit._model.corpus import Corpus, RemotePlugin
from skillkit._model.kinds import KINDS
from skillkit._model.manifest import Manifest
from skillkit._model.selection import SelectedItems
from skillkit._plugins.registry import Plugin
from skillkit._project.consent import check_consent
from skillkit._project.install_root import InstallRoot
from skillkit._read.catalog import CATALOG
from skillkit._read.dialects import BUILT_IN_READERS, Readers
from skillkit._select.consent import Runnable
from skillkit._select.layers import Layer, select
from skillkit._sources import own
from skillkit._sources.fetch import fetch, readers_of
from skillkit._sources.spec import STARTER, GitSource, Source, parse_source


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


@dataclass
class Loaded:
    """A selection, and what the lock must record of how it was made."""

    selection: SelectedItems
    pins: dict[str, Pin] = field(default_factory=dict)
    untrusted: list[Runnable] = field(default_factory=list)
    skipped: tuple[str, ...] = ()
    readers: tuple[str, ...] = ()
    kept: tuple[str, ...] = ()


def load(project: InstallRoot, config: Config, sources: Sequence[Source], options: LoadOptions) -> Loaded:
    lock = _lock_to_go_by(project, config, sources, options)
    fetcher = _Fetcher(
        project, lock, readers_of(_reading_plugins(project, config, sources, options)), options
    )
    corpora = []
    for source in sources:
        corpus = fetcher.read(source)
        if not (corpus.items or corpus.problems or corpus.manifest != Manifest() or project.is_set_up):
            raise _nothing_found(corpus)
        corpora += [corpus, *fetcher.chosen_remote_plugins(source, corpus, config.profiles)]

    layers: list[Layer] = [own.user_layer()] if project.target == "user" or config.user_layer else []
    if project.target == "project":
        layers += [own.project_layer(project.root, [corpus.root for corpus in corpora]), options.overlay]
    skipped = _skipped([*corpora, *(corpus for layer in layers for corpus in layer)], project, options)
    starter = [corpus for corpus in corpora if corpus.source == STARTER]
    selection = select([starter, [corpus for corpus in corpora if corpus not in starter]], layers, config)
    notes = (Note(f"skipped {problem}") for problems in skipped.values() for problem in problems)
    selection = replace(selection, notes=(*notes, *fetcher.notes, *selection.notes))
    consent = check_consent(selection, fetcher.commits, lock, trust=options.trust)
    return Loaded(
        consent.selection,
        consent.pins,
        consent.untrusted,
        skipped=tuple(sorted(skipped)),
        readers=tuple(
            sorted({name for corpus in corpora for name in corpus.readers} - BUILT_IN_READERS.keys())
        ),
        kept=tuple(sorted({id for corpus in corpora for id in corpus.kept})),
    )


class _Fetcher:
    def __init__(self, project: InstallRoot, lock: Lock, readers: Readers, options: LoadOptions) -> None:
        self.project = project
        self.lock = lock
        self.readers = readers
        self.options = options
        self.commits: dict[str, str] = {}
        self.notes: list[Note] = []

    def read(self, source: Source, *, moves: bool = False, offered_as: RemotePlugin | None = None) -> Corpus:
        pin = self.lock.sources.get(source.text)
        pinned = pin.commit if pin and not moves and source.text not in self.options.update else None
        keep = self.lock.kept if self.lock.format >= PROJECT_FORMAT else _original_ids(self.project)
        corpus, commit = fetch(
            source, self.readers, pinned, self.options.progress, keep=keep, offered_as=offered_as
        )
        if commit:
            self.commits[corpus.source] = commit
        return corpus

    def chosen_remote_plugins(
        self, source: Source, corpus: Corpus, profiles: Sequence[str]
    ) -> Iterator[Corpus]:
        chosen = {name.lower() for name in profiles}
        for remote in corpus.remote_plugins:
            if remote.name.lower() in chosen:
                moves = source.text in self.options.update
                yield self.read(self._source_of(remote, source), moves=moves, offered_as=remote)
            elif not chosen:
                message = f"{LEFT_OUT}: it is a plugin in another repository; choose it with --profiles"
                self.notes.append(Note(message, remote.name))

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


def _lock_to_go_by(
    project: InstallRoot, config: Config, sources: Sequence[Source], options: LoadOptions
) -> Lock:
    """Consent in a lock of format 1 is for the commits that it pins, so an update first works that out."""
    lock = project.lock
    if lock.format < PROJECT_FORMAT and options.update and lock.sources:
        with suppress(SkillkitError):  # If the old commit is gone, all its code is asked about again.
            before = load(project, config, sources, replace(options, update=()))
            return replace(lock, format=PROJECT_FORMAT, sources=before.pins, kept=before.kept)
    return lock


def _original_ids(project: InstallRoot) -> set[str]:
    """The ids that the installed items have in their sources."""
    ids = set(project.lock.items)
    for selector, name in project.config.rename.items():
        original = selector.rpartition(":")[2].rpartition("/")[2].strip().lower()
        ids |= {f"{kind}/{original}" for kind in KINDS if f"{kind}/{name}" in ids}
    return ids


def _nothing_found(corpus: Corpus) -> UsageError:
    left_out = [f"{shown(entry.path, corpus.root)} ({entry.reason})" for entry in corpus.left_out]
    remedy = f"Left out: {some(left_out, 10)}." if left_out else ""
    return UsageError(Problem("holds no skills, rules, agents or commands", corpus.source), remedy=remedy)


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


def _skipped(
    corpora: Sequence[Corpus], project: InstallRoot, options: LoadOptions
) -> dict[str, list[Problem]]:
    """The unreadable files that the user has agreed to go without. Any other stops the run."""
    found: dict[str, list[Problem]] = {}
    for corpus in corpora:
        for problem in corpus.problems:
            path = problem.path.removeprefix(corpus.source).lstrip("/")
            found.setdefault(f"{corpus.name}:{path}", []).append(problem)
    # Without its corpus.toml, a source would lose its guards and install every profile.
    vital = [key for key in found if key.endswith(f":{MANIFEST}")]
    refused = vital if options.skip_invalid else [key for key in found if key not in project.lock.skipped]
    if (
        project.lock.format < PROJECT_FORMAT and project.lock.items
    ):  # Its writer did not read a plugin's JSON.
        refused = [key for key in refused if not key.endswith(".json") or key.endswith(CATALOG)]
    if refused:
        remedy = (
            NOTHING_WRITTEN if vital else f"{NOTHING_WRITTEN} Mend these, or go without them: --skip-invalid."
        )
        raise SkillkitError(*(problem for key in refused for problem in found[key]), remedy=remedy)
    return found
