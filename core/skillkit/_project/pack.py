"""Planning a packed tree: a corpus as each harness's native package."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from skillkit._base.errors import NO_ITEMS, NOTHING_WRITTEN, Problem, SkillkitError, UsageError
from skillkit._base.paths import MANIFEST, PACK_LOCK
from skillkit._disk.lock import Lock, Packed
from skillkit._disk.project_files import ProjectFiles
from skillkit._disk.tree import digest
from skillkit._formats.schema import FORMAT
from skillkit._model.artifacts import Artifact, File, Note
from skillkit._model.config import Config
from skillkit._model.corpus import Corpus
from skillkit._model.harness import Package
from skillkit._model.selection import SelectedItems
from skillkit._plugins.registry import Plugins
from skillkit._project.destination import Destination
from skillkit._project.item_hashes import item_hashes
from skillkit._project.package_identity import describe_package, read_documents
from skillkit._project.plan import InternalPlan
from skillkit._render.context import RenderContext
from skillkit._render.gather import Rendered, gather
from skillkit._select.layers import select
from skillkit._sources.fetch import fetch, readers_of
from skillkit._sources.spec import Source


@dataclass(frozen=True, kw_only=True)
class PackOptions:
    harnesses: Sequence[str] | None = None
    profiles: Sequence[str] | None = None
    languages: Sequence[str] | None = None
    version: str | None = None
    amend: bool = False
    """The version was never published, so it may stand for the new content."""
    progress: Callable[[str], None] = lambda message: None


@dataclass(frozen=True)
class PackPlan:
    plan: InternalPlan
    package: Package
    needs_new_version: bool
    """The content is not what it was when it got this version, and plugin caches are keyed on that."""


def plan_pack(source: Source, out: Path, plugins: Plugins, options: PackOptions) -> PackPlan:
    corpus = fetch(source, readers_of(plugins), options.progress)
    selection = _selection(corpus, options)
    destination = Destination(out, PACK_LOCK)
    package = describe_package(corpus, options.version, destination.tree.root)
    rendered = _render(selection, package, destination, plugins, options.harnesses)

    packed = Packed(package.version, _digest([artifact for _, artifact in rendered.artifacts]))
    earlier = destination.history[-1].packed if destination.history else None
    kept = earlier if earlier and earlier.version == package.version and not options.amend else packed
    harnesses = tuple(dict.fromkeys(harness for harness, _ in rendered.artifacts if harness))
    lock = Lock(FORMAT, harnesses=harnesses, packed=kept, items=item_hashes(selection))
    plan = destination.plan(rendered.artifacts, lock, links=False)
    plan = replace(plan, selection=selection, harnesses=harnesses, rendered=rendered, package=package)
    return PackPlan(plan, package, kept != packed)


def _selection(corpus: Corpus, options: PackOptions) -> SelectedItems:
    if corpus.problems:
        raise SkillkitError(*corpus.problems, remedy=NOTHING_WRITTEN)
    if not (corpus.items or (corpus.root / MANIFEST).exists()):
        raise UsageError(Problem(NO_ITEMS, corpus.source))
    # A package holds every profile: the defaults are for the project that chooses none.
    whole = replace(corpus, manifest=replace(corpus.manifest, default_profiles=None))
    config = Config(profiles=tuple(options.profiles or ()), languages=tuple(options.languages or ()))
    return replace(select([[whole]], [], config), sources=(whole if options.profiles else corpus,))


def _render(
    selection: SelectedItems,
    package: Package,
    destination: Destination,
    plugins: Plugins,
    named: Sequence[str] | None,
) -> Rendered:
    files = ProjectFiles(destination.tree, destination.history)
    chosen = plugins.require(plugins.expand(named or ["all"]))
    if not any(plugin.harness.packs for plugin in chosen):
        raise UsageError("none of these harnesses has a package format; add the plugin of one that does")
    rendered = Rendered()
    for plugin in chosen:
        if not plugin.harness.packs:
            rendered.notes.append((plugin.name, Note("has no package format")))
            continue
        context = RenderContext(
            selection, [plugin], destination.tree, "package", files=files, package=package
        )
        rendered.add(gather(context))
    _add_documents(rendered, selection.sources[0], [p.name for p in chosen if p.harness.packs], files)
    return rendered


def _add_documents(rendered: Rendered, corpus: Corpus, harnesses: Sequence[str], files: ProjectFiles) -> None:
    """Put the README and the licence into each package, unless the user or its plugin has put one there."""
    documents, problems = read_documents(corpus)
    rendered.notes += (("", Note(f"not packed: {problem}", needs_action=True)) for problem in problems)
    taken = {artifact.path for _, artifact in rendered.artifacts}
    for harness in harnesses:
        for name, data in documents.items():
            path = f"{harness}/{name}"
            if path not in taken and not files.has(path):
                rendered.artifacts.append((harness, File(path, data)))


def _digest(artifacts: Sequence[Artifact]) -> str:
    marks = (f"{a.path} {digest(a.data)}" if isinstance(a, File) else repr(a) for a in artifacts)
    return digest("\n".join(sorted(set(marks))).encode())
