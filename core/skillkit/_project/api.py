"""Using skillkit from a program."""

import os
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from skillkit._model.artifacts import Artifact
from skillkit._model.harness import Release
from skillkit._model.selection import SelectedItems, Selection
from skillkit._plugins.registry import Plugins
from skillkit._project import destination, loading, uninstall
from skillkit._project.install import InstallOptions, plan_install
from skillkit._project.install_root import open_install_root
from skillkit._project.pack import PackOptions, plan_pack
from skillkit._project.plan import Plan
from skillkit._project.selection_change import SelectionChange
from skillkit._project.source_reader import LoadOptions
from skillkit._project.sources import saved_sources, typed_sources, with_sources
from skillkit._select.options import SelectOptions
from skillkit._sources.spec import parse_source

StrPath = str | os.PathLike[str]


def load(
    *sources: StrPath,
    project: StrPath | None = None,
    profiles: Sequence[str] | None = None,
    languages: Sequence[str] | None = None,
    variables: Mapping[str, str] | None = None,
    user_layer: bool | None = None,
) -> Selection:
    """Read `sources`, or else the project's, or else the starter, with bodies in memory.

    With `project`, its skillkit.toml, its pinned commits and its own corpus apply too.
    """
    settings = {"profiles": profiles, "languages": languages, "user_layer": user_layer}
    given = {key: value for key, value in settings.items() if value is not None}
    return select_items(sources, project, variables or {}, **given).public_view()


def select_items(
    sources: Sequence[StrPath], project: StrPath | None, variables: Mapping[str, str], **settings: Any
) -> SelectedItems:
    """`load`, for the core. `settings` replace those of skillkit.toml."""
    with tempfile.TemporaryDirectory() as nowhere:
        root = open_install_root(Path(nowhere if project is None else project), Plugins())
        config = replace(root.config, variables={**root.config.variables, **variables}, **settings)
        chosen = [parse_source(text, Path.cwd()) for text in _texts(sources)] or saved_sources(root)
        if sources:  # The project's picks are for its own sources.
            config = replace(config, picks={})
        select_options = SelectOptions(required_variables=variables)
        return loading.load(root, config, chosen, LoadOptions(), select_options=select_options).selection


def plan(
    project: StrPath,
    *sources: StrPath,
    harnesses: Sequence[str] | None = None,
    profiles: Sequence[str] | None = None,
    languages: Sequence[str] | None = None,
    only: Sequence[str] | None = None,
    update: bool = False,
) -> Plan:
    """Plan what `skillkit install` would do, or with `update` what `skillkit update` would."""
    root = open_install_root(Path(project), Plugins())
    named = typed_sources(root, _texts(sources), Path.cwd(), keep_refs=only is not None)
    options = InstallOptions(
        sources=with_sources(root, named),
        harnesses=harnesses,
        selection_change=SelectionChange(sources=named, only=only, profiles=profiles),
        languages=languages,
    )
    load_options = LoadOptions(update=root.lock.sources if update else (), update_readers=update)
    return Plan(plan_install(root, options, load_options))


def plan_uninstall(project: StrPath, *sources: StrPath, harnesses: Sequence[str] = ()) -> Plan:
    """Plan what `skillkit uninstall` would do."""
    root = open_install_root(Path(project), Plugins())
    return Plan(uninstall.plan_uninstall(root, _texts(sources), harnesses, Path.cwd()))


def plan_files(folder: StrPath, artifacts: Iterable[Artifact], *, lock: str | None) -> Plan:
    """Plan to write these artifacts into any folder, and to remove those of an earlier call.

    `lock` is the file in `folder` that records what was written, and ends in `.lock`. Without one,
    the files become the user's own.
    """
    return Plan(destination.plan_files(Path(folder), artifacts, lock))


def pack(
    corpus: StrPath,
    out: StrPath,
    *,
    harnesses: Sequence[str] | None = None,
    profiles: Sequence[str] | None = None,
    languages: Sequence[str] | None = None,
    version: str | None = None,
) -> Plan:
    """Plan what `skillkit pack` would do."""
    options = PackOptions(harnesses=harnesses, profiles=profiles, languages=languages, version=version)
    return Plan(plan_pack(parse_source(_texts([corpus])[0], Path.cwd()), Path(out), Plugins(), options).plan)


def release_notes(release_for: Callable[[str], Release]) -> dict[str, str]:
    """Each harness's section of the release notes, by its title. `release_for` is given its name."""
    plugins = Plugins()
    every = plugins.require([*plugins.loaded, *plugins.broken])
    sections = {plugin.harness.title: plugin.release_notes(release_for(plugin.name)) for plugin in every}
    return {title: text for title, text in sections.items() if text}


def _texts(sources: Sequence[StrPath]) -> list[str]:
    """A path object is always a folder, though its text might read as `owner/repo`."""
    return [source if isinstance(source, str) else os.path.abspath(source) for source in sources]
