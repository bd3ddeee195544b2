"""From a configuration to a selection: fetch the sources, add the layers, and choose."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace

from skillkit._base.errors import NOTHING_WRITTEN, Problem, SkillkitError, UsageError
from skillkit._base.paths import MANIFEST
from skillkit._disk.lock import PROJECT_FORMAT, Pin
from skillkit._model.artifacts import Note
from skillkit._model.config import Config
from skillkit._model.corpus import Corpus
from skillkit._model.manifest import Manifest
from skillkit._model.selection import SelectedItems
from skillkit._plugins.registry import Plugin
from skillkit._project.install_root import InstallRoot
from skillkit._read.dialects import BUILT_IN_READERS
from skillkit._select.consent import Runnable, runnables
from skillkit._select.layers import Layer, select
from skillkit._sources import own
from skillkit._sources.fetch import fetch, readers_of
from skillkit._sources.spec import STARTER, Source, parse_source


@dataclass(frozen=True, kw_only=True)
class LoadOptions:
    """How to read the sources."""

    update: Collection[str] = ()
    """The sources whose pins are to move."""
    update_readers: bool = False
    """Whether to decide anew which plugins read the sources."""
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


def load(project: InstallRoot, config: Config, sources: Sequence[Source], options: LoadOptions) -> Loaded:
    readers = readers_of(_reading_plugins(project, config, sources, options))
    corpora = []
    commits: dict[str, str] = {}
    for source in sources:
        pin = project.lock.sources.get(source.text)
        pinned = pin.commit if pin and source.text not in options.update else None
        corpus, commit = fetch(source, readers, pinned, options.progress)
        if not (corpus.items or corpus.problems or corpus.manifest != Manifest() or project.is_set_up):
            raise UsageError(Problem("holds no skills, rules, agents or commands", source.text))
        corpora.append(corpus)
        if commit:
            commits[corpus.source] = commit

    layers: list[Layer] = [own.user_layer()] if project.target == "user" or config.user_layer else []
    if project.target == "project":
        layers += [own.project_layer(project.root, [corpus.root for corpus in corpora]), options.overlay]
    skipped = _skipped([*corpora, *(corpus for layer in layers for corpus in layer)], project, options)
    starter = [corpus for corpus in corpora if corpus.source == STARTER]
    selection = select([starter, [corpus for corpus in corpora if corpus not in starter]], layers, config)
    notes = (Note(f"skipped {problem}") for problems in skipped.values() for problem in problems)
    loaded = Loaded(
        replace(selection, notes=(*notes, *selection.notes)),
        skipped=tuple(sorted(skipped)),
        readers=tuple(
            sorted({name for corpus in corpora for name in corpus.readers} - BUILT_IN_READERS.keys())
        ),
    )
    for text, commit in commits.items():
        found = list(runnables(text, selection))
        trusted = pin.trusted if (pin := project.lock.sources.get(text)) else ()
        loaded.untrusted += (runnable for runnable in found if runnable.fingerprint not in trusted)
        loaded.pins[text] = Pin(commit, tuple(sorted({runnable.fingerprint for runnable in found})))
    return loaded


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
    if refused:
        remedy = (
            NOTHING_WRITTEN if vital else f"{NOTHING_WRITTEN} Mend these, or go without them: --skip-invalid."
        )
        raise SkillkitError(*(problem for key in refused for problem in found[key]), remedy=remedy)
    return found
