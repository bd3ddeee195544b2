"""From a configuration to a selection: fetch the sources, add the layers, and choose."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from skillkit._base.errors import Problem, SkillkitError, UsageError
from skillkit._base.paths import MANIFEST, OWN
from skillkit._disk.lock import Pin
from skillkit._model.artifacts import Note
from skillkit._model.config import Config
from skillkit._model.corpus import Corpus, Selection
from skillkit._model.manifest import Manifest
from skillkit._project.install_root import InstallRoot
from skillkit._select.consent import Runnable, runnables
from skillkit._select.layers import select
from skillkit._sources import own
from skillkit._sources.fetch import fetch
from skillkit._sources.spec import STARTER, Source


@dataclass(frozen=True, kw_only=True)
class LoadOptions:
    """How to read the sources."""

    update: Collection[str] = ()
    """The sources whose pins are to move."""
    skip_invalid: bool = False
    progress: Callable[[str], None] = lambda message: None
    overlay: Sequence[Corpus] = ()
    """Laid over the project's own corpus."""


@dataclass
class Loaded:
    selection: Selection
    pins: dict[str, Pin] = field(default_factory=dict)
    untrusted: list[Runnable] = field(default_factory=list)
    skipped: tuple[str, ...] = ()
    consulted: set[str] = field(default_factory=set)


def load(site: InstallRoot, config: Config, sources: Sequence[Source], reading: LoadOptions) -> Loaded:
    corpora = []
    # A folder named `owner` would change what `owner/repo` means.
    consulted = {str(site.root / s.text.partition("/")[0]) for s in sources} | {str(Path.home() / OWN)}
    commits: dict[Corpus, str] = {}
    for source in sources:
        pin = site.lock.sources.get(source.text)
        pinned = pin.commit if pin and source.text not in reading.update else None
        corpus, commit = fetch(source, site.plugins, pinned, reading.progress)
        if not (corpus.items or corpus.problems or corpus.manifest != Manifest() or site.is_set_up):
            raise UsageError(Problem("holds no skills, rules, agents or commands", source.text))
        corpora.append(corpus)
        commits |= {corpus: commit} if commit else {}

    layers: list[Sequence[Corpus]] = [own.user_layer()] if site.target == "user" or config.user_layer else []
    if site.target == "project":
        layers += [own.project_layer(site.root, [corpus.root for corpus in corpora]), reading.overlay]
    every = [*corpora, *(corpus for layer in layers for corpus in layer)]
    skipped = _skipped(every, site, reading)
    starter = [corpus for corpus in corpora if corpus.source == STARTER]
    selection = select([starter, [corpus for corpus in corpora if corpus not in starter]], layers, config)
    notes = (Note(f"skipped {problem}") for problems in skipped.values() for problem in problems)
    loaded = Loaded(replace(selection, notes=(*notes, *selection.notes)), skipped=tuple(sorted(skipped)))
    loaded.consulted = consulted.union(*(corpus.consulted for corpus in every))

    for corpus, commit in commits.items():
        found = list(runnables(corpus, selection))
        trusted = pin.trusted if (pin := site.lock.sources.get(corpus.source)) else ()
        loaded.untrusted += (runnable for runnable in found if runnable.fingerprint not in trusted)
        loaded.pins[corpus.source] = Pin(commit, tuple(sorted({runnable.fingerprint for runnable in found})))
    return loaded


def _skipped(corpora: Sequence[Corpus], site: InstallRoot, reading: LoadOptions) -> dict[str, list[Problem]]:
    """The unreadable files that the user has agreed to go without. Any other stops the run."""
    found: dict[str, list[Problem]] = {}
    for corpus in corpora:
        for problem in corpus.problems:
            path = problem.path.removeprefix(corpus.source).lstrip("/")
            found.setdefault(f"{corpus.name}:{path}", []).append(problem)
    # Without its corpus.toml, a source would lose its guards and install every profile.
    vital = [key for key in found if key.endswith(f":{MANIFEST}")]
    refused = vital if reading.skip_invalid else [key for key in found if key not in site.lock.skipped]
    if refused:
        remedy = "Nothing was written." + " Mend these, or go without them: --skip-invalid." * (not vital)
        raise SkillkitError(*(problem for key in refused for problem in found[key]), remedy=remedy)
    return found
