"""What `--only`, `--profiles`, `--on-demand` and the removal of an item change in skillkit.toml."""

import glob
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from skillkit._base.errors import NOTHING_WRITTEN, UsageError
from skillkit._model.config import Picks
from skillkit._model.corpus import Corpus
from skillkit._project import on_demand
from skillkit._project.install_root import InstallRoot
from skillkit._project.source_reader import SourceReader
from skillkit._project.sources import installed_sources, only_picked, picks_key, picks_keys, saved_sources
from skillkit._select import profiles
from skillkit._select.picks import picked_by
from skillkit._select.selectors import no_such_item
from skillkit._sources.fetch import place_of
from skillkit._sources.spec import Source
from skillkit_runtime.selectors import matching


@dataclass(frozen=True, kw_only=True)
class SelectionChange:
    """What the user chooses now. `None` keeps what is saved."""

    sources: Sequence[Source] = ()
    """Those that it is about. Without any, it is about them all."""
    only: Sequence[str] | None = None
    profiles: Sequence[str] | None = None
    on_demand: bool | None = None
    """Whether to keep the skills out of the listing: those in `only`, or else all those of the sources."""
    ask: Callable[[Corpus], Picks] | None = None
    """Lets the user choose from a source that is new to the project."""
    unpick: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """By a source's text, ids to take out of its picks."""
    exclude: Sequence[str] = ()
    """Selectors to add."""


def changed_settings(
    change: SelectionChange, project: InstallRoot, sources: Sequence[Source], reader: SourceReader
) -> dict[str, Any]:
    """The new values of `picks`, `profiles`, `exclude` and `on_demand`, where they differ from the saved."""
    new = _NewSettings(project, sources, reader)
    named = [source for source in sources if source in change.sources] or list(sources)
    if change.only is not None:
        new.pick(named, change.only)
    if change.profiles is not None and len(named) == len(sources) and change.only is None:
        new.set_profiles_of_project(change.profiles)
    elif change.profiles is not None:
        new.set_profiles_of(named, change.profiles)
    elif change.only is None:
        for source in change.sources:
            new.add_new_source(source, change.ask)
    if new.installed - set(map(place_of, sources)):
        new.drop_unknown_profiles(project)
    for text, ids in change.unpick.items():
        new.unpick(text, ids)
    new.exclude += change.exclude
    selectors = on_demand.carried_over(project, sources)
    if change.on_demand is not None:
        is_for_all = not change.sources and change.only is None
        corpora = None if is_for_all else {source: new.corpus(source) for source in named}
        if change.on_demand:
            selectors = on_demand.added(selectors, corpora, change.only)
        else:
            selectors = on_demand.removed(selectors, corpora, change.only, project.config_path)
    return new.changes() | ({} if selectors == project.config.on_demand else {"on_demand": selectors})


class _NewSettings:
    def __init__(self, project: InstallRoot, sources: Sequence[Source], reader: SourceReader) -> None:
        self.config = config = project.config
        self.sources = sources
        self.reader = reader
        self.profiles = config.profiles
        self.exclude = list(config.exclude)
        self.installed = {place_of(source) for source in installed_sources(project)}
        self.keys = {source.text: picks_key(source) for source in sources}
        self.picks = {source.text: Picks() for source in sources}
        # A source keeps its picks when its ref or its spelling changes.
        saved = saved_sources(project)
        saved_keys = picks_keys(project, config, saved)
        for old in (source for source in saved if source.text in saved_keys):
            for new in (source for source in sources if place_of(source) == place_of(old)):
                self.picks[new.text] = config.picks[saved_keys[old.text]]
                if new.identity == old.identity:
                    self.keys[new.text] = saved_keys[old.text]

    def pick(self, sources: Sequence[Source], selectors: Sequence[str]) -> None:
        wanted = {source: (*(self.picks[source.text].only or ()), *selectors) for source in sources}
        self.reader.fetch_side_by_side(wanted)
        corpora = {s: self.reader.read(s, with_unpublished=True, only=wanted[s]) for s in sources}
        _refuse_unmatched(selectors, list(corpora.values()))
        for source, corpus in corpora.items():
            found = {selector: ids for selector in selectors if (ids := picked_by(selector, corpus))}
            picks = self.picks[source.text]
            if not found and place_of(source) in self.installed:
                continue
            if picks == Picks() and place_of(source) in self.installed:  # It keeps the profiles that it had.
                picks = Picks(profiles=_profiles_in(corpus, self.profiles) or None)
            only = list(picks.only or ())
            for selector, ids in found.items():
                only += [selector.rpartition(":")[2]] if glob.has_magic(selector) else ids
                self._take_back_exclusions(ids, corpus)
            self.picks[source.text] = replace(picks, only=tuple(dict.fromkeys(only)))

    def set_profiles_of_project(self, names: Sequence[str]) -> None:
        self.profiles = tuple(names)
        for source in self.sources:
            picks = self.picks[source.text]
            its_own = () if picks.only is None else _profiles_in(self.corpus(source), names)
            self.picks[source.text] = replace(picks, profiles=its_own or None)

    def set_profiles_of(self, sources: Sequence[Source], names: Sequence[str]) -> None:
        profiles.require_known(names, [self.corpus(source) for source in sources])
        for source in sources:
            its_own = _profiles_in(self.corpus(source), names)
            if its_own or not names:
                # An empty list is needed only to set the project's profiles aside.
                self.picks[source.text] = replace(
                    self.picks[source.text], profiles=its_own if its_own or self.profiles else None
                )

    def add_new_source(self, source: Source, ask: Callable[[Corpus], Picks] | None) -> None:
        """A new source gives what it would give alone, though other sources' profiles are chosen."""
        if place_of(source) in self.installed or not (ask or self.profiles):
            return
        corpus = self.reader.read(source, only=()) if ask else self.corpus(source)
        picks = ask(corpus) if ask else Picks()
        has_profiles = corpus.manifest.profiles and corpus.manifest.default_profiles is None
        if picks == Picks() and self.profiles and has_profiles and not _profiles_in(corpus, self.profiles):
            picks = Picks(profiles=())
        self.picks[source.text] = picks

    def drop_unknown_profiles(self, project: InstallRoot) -> None:
        """After a source is removed, its profiles go too."""
        if self.profiles:
            corpora = [*map(self.corpus, self.sources), *project.own_layer()]
            self.profiles = tuple(
                name for name in self.profiles if any(_profiles_in(c, [name]) for c in corpora)
            )

    def unpick(self, source: str, ids: Sequence[str]) -> None:
        picks = self.picks[source]
        if picks.only is not None:
            self.picks[source] = replace(picks, only=tuple(text for text in picks.only if text not in ids))

    def changes(self) -> dict[str, Any]:
        picks = {self.keys[text]: picks for text, picks in self.picks.items() if picks != Picks()}
        values = {"picks": picks, "profiles": self.profiles, "exclude": tuple(dict.fromkeys(self.exclude))}
        return {key: value for key, value in values.items() if value != getattr(self.config, key)}

    def corpus(self, source: Source) -> Corpus:
        picks = self.picks[source.text]
        return self.reader.read(source, with_unpublished=picks.only is not None, only=only_picked(picks))

    def _take_back_exclusions(self, ids: Sequence[str], corpus: Corpus) -> None:
        """Of single items. A wildcard may mean others too, so it stays."""
        names = [corpus.source, corpus.name]
        self.exclude = [
            text for text in self.exclude if glob.has_magic(text) or not matching(text, ids, names)
        ]


def _profiles_in(corpus: Corpus, names: Sequence[str]) -> tuple[str, ...]:
    known = profiles.names_in([corpus])
    return tuple(name for name in names if name.lower() in known)


def _refuse_unmatched(selectors: Sequence[str], corpora: Sequence[Corpus]) -> None:
    if not selectors:
        raise UsageError("--only needs at least one name; `skillkit show SOURCE` lists them")
    problems = []
    for selector in selectors:
        if not any(picked_by(selector, corpus) for corpus in corpora):
            broken = [p for c in corpora for p, id in c.unreadable.items() if matching(selector, [id])]
            problems += broken or [no_such_item(selector, corpora)]
    if problems:
        raise UsageError(*problems, remedy=f"{NOTHING_WRITTEN} `skillkit show SOURCE` lists its items.")
