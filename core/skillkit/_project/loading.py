"""From a configuration to a selection: fetch the sources, add the layers, and choose."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from skillkit._base.errors import NO_ITEMS, NOTHING_WRITTEN, Problem, SkillkitError, UsageError
from skillkit._base.paths import MANIFEST
from skillkit._base.text import display_path, first_few
from skillkit._disk.lock import PROJECT_FORMAT, Lock, Pin
from skillkit._model.artifacts import LEFT_OUT, SKIPPED, Note
from skillkit._model.config import Config, Picks
from skillkit._model.corpus import Corpus
from skillkit._model.manifest import Manifest
from skillkit._model.selection import SelectedItems
from skillkit._project.consent import check_consent
from skillkit._project.install_root import InstallRoot
from skillkit._project.settings_items import settings_layer
from skillkit._project.source_reader import LoadOptions, SourceReader
from skillkit._project.sources import only_picked, picks_key, picks_of, saved_sources
from skillkit._read.catalog import CATALOG
from skillkit._read.dialects import BUILT_IN_READERS
from skillkit._select.consent import Runnable
from skillkit._select.layers import Layer, select
from skillkit._select.on_demand import with_on_demand
from skillkit._select.options import SelectOptions
from skillkit._select.picks import blocks_install
from skillkit._sources import own
from skillkit._sources.spec import STARTER, FolderSource, Source


@dataclass
class Loaded:
    """A selection, and what the lock must record of how it was made."""

    selection: SelectedItems
    pins: dict[str, Pin] = field(default_factory=dict)
    untrusted: list[Runnable] = field(default_factory=list)
    skipped: tuple[str, ...] = ()
    readers: tuple[str, ...] = ()
    kept: tuple[str, ...] = ()
    folders: tuple[Path, ...] = ()
    """Those of the sources that are folders."""


def source_reader(
    project: InstallRoot, config: Config, sources: Sequence[Source], options: LoadOptions
) -> SourceReader:
    return SourceReader(project, config, sources, options, _lock_to_go_by(project, options))


def load(
    project: InstallRoot,
    config: Config,
    sources: Sequence[Source],
    options: LoadOptions,
    reader: SourceReader | None = None,
    own_layers: Sequence[Layer] | None = None,
    select_options: SelectOptions | None = None,
) -> Loaded:
    """`reader` is one that has already read some of the sources. `own_layers` replace the project's."""
    reader = reader or source_reader(project, config, sources, options)
    picked, notes = _read_sources(project, config, sources, reader)
    corpora = list(picked)

    layers: list[Layer] = [own.user_layer()] if project.target == "user" or config.user_layer else []
    if own_layers is not None:
        layers += own_layers
    elif project.target == "project":
        layers += [own.project_layer(project.root, [corpus.root for corpus in corpora]), options.overlay]
    if own_layers is None:
        layers.append(settings_layer(project, config))
    every = picked | {corpus: Picks() for layer in layers for corpus in layer}
    skipped = _skipped(every, project, options)
    notes += (Note(f"{SKIPPED} {problem}") for problems in skipped.values() for problem in problems)
    starter = [corpus for corpus in corpora if corpus.source == STARTER]
    root = project.root if project.target == "project" else None
    select_options = replace(select_options or SelectOptions(), config_path=project.config_path, project=root)
    selection = select(
        [starter, [corpus for corpus in corpora if corpus not in starter]],
        layers,
        config,
        picked,
        select_options,
    )
    selection = replace(selection, notes=(*notes, *selection.notes))
    selection = with_on_demand(
        selection, config, _names_in_selectors(sources, corpora, layers), project.config_path
    )
    consent = check_consent(selection, reader, trust=options.trust)
    readers = {name for corpus in corpora for name in corpus.readers} - BUILT_IN_READERS.keys()
    return Loaded(
        consent.selection,
        consent.pins,
        consent.untrusted,
        skipped=tuple(sorted(skipped)),
        readers=tuple(sorted(readers)),
        kept=tuple(sorted({id for corpus in corpora for id in corpus.kept})),
        folders=tuple(
            source.path for source in sources if isinstance(source, FolderSource) and source.text != STARTER
        ),
    )


def load_saved(project: InstallRoot, options: LoadOptions) -> Loaded:
    """The team's selection, as it is saved."""
    return load(project, project.config, saved_sources(project), options)


def _read_sources(
    project: InstallRoot, config: Config, sources: Sequence[Source], reader: SourceReader
) -> tuple[dict[Corpus, Picks], list[Note]]:
    """Each source, and each remote plugin that is chosen, with what the project picks from it."""
    picked: dict[Corpus, Picks] = {}
    notes: list[Note] = []
    all_picks = picks_of(project, config, sources)
    reader.fetch_side_by_side({source: only_picked(all_picks[source.text]) for source in sources})
    for source in sources:
        picks = all_picks[source.text]
        corpus = reader.read(source, with_unpublished=picks.only is not None, only=only_picked(picks))
        if not (corpus.items or corpus.problems or corpus.manifest != Manifest() or project.is_set_up):
            raise _nothing_found(corpus)
        picked[corpus] = picks
        # With `only` alone, the project's profiles choose no remote plugin.
        asked = config.profiles if picks == Picks() else picks.profiles or ()
        for remote in reader.remote_plugins(source, corpus, {name.lower() for name in asked}):
            picked[remote] = Picks(profiles=())
        if not asked and picks.only is None:
            message = f"{LEFT_OUT}: it is a plugin in another repository; choose it with --profiles"
            notes += (Note(message, remote.name) for remote in corpus.remote_plugins)
    return picked, notes


def _names_in_selectors(
    sources: Sequence[Source], corpora: Sequence[Corpus], layers: Sequence[Layer]
) -> dict[Corpus, list[str]]:
    """A remote plugin follows its marketplace in `corpora`, and goes by that one's names too."""
    keys = {source.text: picks_key(source) for source in sources}
    names = {corpus: [corpus.source, corpus.name] for layer in layers for corpus in layer}
    of_source: list[str] = []
    for corpus in corpora:
        if corpus.source in keys:
            of_source = [corpus.source, corpus.name, keys[corpus.source]]
        names[corpus] = [corpus.source, corpus.name, *of_source]
    return names


def _lock_to_go_by(project: InstallRoot, options: LoadOptions) -> Lock:
    """Consent in a lock of format 1 is for the commits that it pins, so an update first works that out."""
    lock = project.lock
    if lock.format < PROJECT_FORMAT and options.update and lock.sources:
        with suppress(SkillkitError):  # If the old commit is gone, all its code is asked about again.
            before = load_saved(project, replace(options, update=()))
            return replace(lock, format=PROJECT_FORMAT, sources=before.pins, kept=before.kept)
    return lock


def _nothing_found(corpus: Corpus) -> UsageError:
    if corpus.why_empty:
        return UsageError(Problem(f"gives nothing: {corpus.why_empty}", corpus.source))
    return UsageError(Problem(NO_ITEMS, corpus.source), remedy=left_out_line(corpus))


def left_out_line(corpus: Corpus) -> str:
    left_out = [f"{display_path(entry.path, corpus.root)} ({entry.reason})" for entry in corpus.left_out]
    return f"Left out: {first_few(left_out, 10)}." if left_out else ""


def _skipped(
    corpora: Mapping[Corpus, Picks], project: InstallRoot, options: LoadOptions
) -> dict[str, list[Problem]]:
    """The unreadable files that the user has agreed to go without. Any other stops the run."""
    found: dict[str, list[Problem]] = {}
    for corpus, picks in corpora.items():
        for problem in (p for p in corpus.problems if blocks_install(p, corpus, picks)):
            path = problem.path.removeprefix(corpus.source).lstrip("/")
            found.setdefault(f"{corpus.name}:{path}", []).append(problem)
    # Without its corpus.toml, a source would lose its guards and install every profile.
    manifests = [key for key in found if key.endswith(f":{MANIFEST}")]
    refused = manifests if options.skip_invalid else [key for key in found if key not in project.lock.skipped]
    # A lock of format 1 was written without reading plugins' JSON, so a broken one must not stop it now.
    if project.lock.format < PROJECT_FORMAT and project.lock.items:
        refused = [key for key in refused if not key.endswith(".json") or key.endswith(CATALOG)]
    if refused:
        remedy = (
            NOTHING_WRITTEN
            if manifests
            else f"{NOTHING_WRITTEN} Mend these, or go without them: --skip-invalid."
        )
        raise SkillkitError(*(problem for key in refused for problem in found[key]), remedy=remedy)
    return found
