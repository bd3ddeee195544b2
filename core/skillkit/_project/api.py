"""Using skillkit from a program."""

import os
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from skillkit._model.artifacts import Artifact
from skillkit._model.corpus import Selection
from skillkit._model.harness import Release
from skillkit._plugins.registry import Plugins
from skillkit._project import files, loading
from skillkit._project.install import InstallOptions, plan_install, saved_sources, with_sources
from skillkit._project.install_root import open_install_root
from skillkit._project.pack import PackOptions, plan_pack
from skillkit._project.plan import Plan
from skillkit._project.uninstall import plan_uninstall as _plan_uninstall
from skillkit._sources.spec import parse_source

Place = str | os.PathLike[str]


def load(
    *sources: Place,
    project: Place | None = None,
    profiles: Sequence[str] | None = None,
    languages: Sequence[str] | None = None,
    variables: Mapping[str, str] | None = None,
    user_layer: bool | None = None,
) -> Selection:
    """Read `sources`, or else the project's, or else the starter, with bodies in memory.

    With `project`, its skillkit.toml, its pinned commits and its own corpus apply too.
    """
    with tempfile.TemporaryDirectory() as nowhere:
        site = open_install_root(Path(nowhere if project is None else project), Plugins())
        saved = site.config
        config = replace(
            saved,
            profiles=saved.profiles if profiles is None else tuple(profiles),
            languages=saved.languages if languages is None else tuple(languages),
            variables=saved.variables | dict(variables or {}),
            user_layer=saved.user_layer if user_layer is None else user_layer,
        )
        chosen = [parse_source(text, Path.cwd()) for text in _texts(sources)] or saved_sources(site)
        return loading.load(site, config, chosen, loading.LoadOptions()).selection


def plan(
    project: Place,
    *sources: Place,
    harnesses: Sequence[str] | None = None,
    profiles: Sequence[str] | None = None,
    languages: Sequence[str] | None = None,
    update: bool = False,
) -> Plan:
    """Plan what `skillkit install` would do, or with `update` what `skillkit update` would."""
    site = open_install_root(Path(project), Plugins())
    chosen = with_sources(site, _texts(sources), Path.cwd())
    choice = InstallOptions(sources=chosen, harnesses=harnesses, profiles=profiles, languages=languages)
    return plan_install(site, choice, loading.LoadOptions(update=site.lock.sources if update else ()))


def plan_uninstall(project: Place, *sources: Place, harnesses: Sequence[str] = ()) -> Plan:
    """Plan what `skillkit uninstall` would do."""
    return _plan_uninstall(
        open_install_root(Path(project), Plugins()), _texts(sources), harnesses, Path.cwd()
    )


def plan_files(folder: Place, artifacts: Iterable[Artifact], *, lock: str | None) -> Plan:
    """Plan the way to exactly these artifacts in any folder, with the safety of an install.

    `lock` is the file in `folder` that records what was written, and ends in `.lock`. Without one,
    the files become the user's own.
    """
    return files.plan_files(Path(folder), artifacts, lock)


def pack(
    corpus: Place,
    out: Place,
    *,
    harnesses: Sequence[str] | None = None,
    profiles: Sequence[str] | None = None,
    languages: Sequence[str] | None = None,
    version: str | None = None,
) -> Plan:
    """Plan what `skillkit pack` would do."""
    packing = PackOptions(harnesses=harnesses, profiles=profiles, languages=languages, version=version)
    return plan_pack(parse_source(_texts([corpus])[0], Path.cwd()), Path(out), Plugins(), packing).plan


def release_notes(release_for: Callable[[str], Release]) -> dict[str, str]:
    """Each harness's section of the release notes, by its title. `release_for` is given its name."""
    plugins = Plugins()
    every = plugins.require([*plugins.loaded, *plugins.broken])
    sections = {plugin.harness.title: plugin.release_notes(release_for(plugin.name)) for plugin in every}
    return {title: text for title, text in sections.items() if text}


def _texts(sources: Sequence[Place]) -> list[str]:
    """A path object is always a folder, though its text might read as `owner/repo`."""
    return [source if isinstance(source, str) else os.path.abspath(source) for source in sources]
