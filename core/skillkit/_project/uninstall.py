"""Planning an uninstall. Taking everything out needs only the lock."""

from collections.abc import Sequence
from pathlib import Path

from skillkit._base.errors import UsageError, suggestion
from skillkit._base.paths import MANIFEST
from skillkit._disk.plan import compare, rewrite
from skillkit._project.config_file import without_selection
from skillkit._project.install import InstallOptions, named_sources, plan_install, saved_sources
from skillkit._project.install_root import InstallRoot
from skillkit._project.loading import LoadOptions
from skillkit._project.plan import InternalPlan
from skillkit._sources import own
from skillkit._sources.fetch import fetch, readers_of
from skillkit._sources.spec import Source


def plan_uninstall(
    project: InstallRoot, sources: Sequence[str], harnesses: Sequence[str], cwd: Path
) -> InternalPlan:
    if not sources and not harnesses:
        return _everything(project)
    project.require_set_up()
    if sources and harnesses:
        raise UsageError("all harnesses share one selection, so name either sources or --harnesses")
    if harnesses:
        installed = project.plugins.expand(project.config.harnesses or project.lock.harnesses)
        dropped = installed if "all" in harnesses else project.plugins.expand(harnesses)
        if unknown := [name for name in dropped if name not in installed]:
            raise UsageError(
                *(f"'{name}' is not installed here{suggestion(name, installed)}" for name in unknown)
            )
        kept = [name for name in installed if name not in dropped]
        if not kept:
            return _everything(project)
        return plan_install(project, InstallOptions(harnesses=kept), LoadOptions())

    gone = named_sources(project, sources, cwd)
    remaining = [source for source in saved_sources(project) if source not in gone]
    own_layer = own.user_layer() if project.target == "user" else own.project_layer(project.root, ())
    if not remaining and not any(corpus.items or (corpus.root / MANIFEST).exists() for corpus in own_layer):
        return _everything(project)
    profiles = _profiles_left(project, remaining, {name for c in own_layer for name in c.manifest.profiles})
    return plan_install(project, InstallOptions(sources=remaining, profiles=profiles), LoadOptions())


def _profiles_left(project: InstallRoot, sources: Sequence[Source], known: set[str]) -> list[str]:
    for source in sources if project.config.profiles else ():
        pin = project.lock.sources.get(source.text)
        known |= fetch(source, readers_of(project.plugins), pin.commit if pin else None)[
            0
        ].manifest.profiles.keys()
    return [name for name in project.config.profiles if name.lower() in map(str.lower, known)]


def _everything(project: InstallRoot) -> InternalPlan:
    changes = compare(project.tree, project.history, (), None)
    changes.changes += rewrite(project.tree, project.lock_path, None)
    if project.config_data is not None and project.history:
        left = without_selection(
            project.config_data, created=project.lock.config_created, added=project.lock.config_keys
        )
        changes.changes += rewrite(project.tree, project.config_path, left)
    return InternalPlan(harnesses=project.lock.harnesses, disk=changes)
