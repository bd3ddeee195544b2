"""Planning an uninstall. Taking everything out needs only the lock."""

from collections.abc import Sequence
from pathlib import Path

from skillkit._base.errors import UsageError, suggestion
from skillkit._disk.plan import compare, rewrite
from skillkit._project.config_file import without_selection
from skillkit._project.install import InstallOptions, named_sources, plan_install, saved_sources
from skillkit._project.install_root import InstallRoot
from skillkit._project.loading import LoadOptions
from skillkit._project.plan import Plan
from skillkit._sources import own
from skillkit._sources.fetch import fetch
from skillkit._sources.spec import Source


def plan_uninstall(site: InstallRoot, sources: Sequence[str], harnesses: Sequence[str], cwd: Path) -> Plan:
    if not sources and not harnesses:
        return _everything(site)
    site.require_set_up()
    if sources and harnesses:
        raise UsageError("all harnesses share one selection, so name either sources or --harnesses")
    if harnesses:
        installed = site.plugins.expand(site.config.harnesses or site.lock.harnesses)
        dropped = installed if "all" in harnesses else site.plugins.expand(harnesses)
        if unknown := [name for name in dropped if name not in installed]:
            raise UsageError(
                *(f"'{name}' is not installed here{suggestion(name, installed)}" for name in unknown)
            )
        kept = [name for name in installed if name not in dropped]
        return (
            plan_install(site, InstallOptions(harnesses=kept), LoadOptions()) if kept else _everything(site)
        )

    gone = named_sources(site, sources, cwd)
    remaining = [source for source in saved_sources(site) if source not in gone]
    own_layer = own.user_layer() if site.target == "user" else own.project_layer(site.root, ())
    if not remaining and not any(
        corpus.items or (corpus.root / "corpus.toml").exists() for corpus in own_layer
    ):
        return _everything(site)
    profiles = _profiles_left(site, remaining, {name for c in own_layer for name in c.manifest.profiles})
    return plan_install(site, InstallOptions(sources=remaining, profiles=profiles), LoadOptions())


def _profiles_left(site: InstallRoot, sources: Sequence[Source], known: set[str]) -> list[str]:
    for source in sources if site.config.profiles else ():
        pin = site.lock.sources.get(source.text)
        known |= fetch(source, site.plugins, pin.commit if pin else None)[0].manifest.profiles.keys()
    return [name for name in site.config.profiles if name.lower() in map(str.lower, known)]


def _everything(site: InstallRoot) -> Plan:
    changes = compare(site.tree, site.history, (), None)
    changes.changes += rewrite(site.tree, site.lock_path, None)
    if site.config_data is not None and site.history:
        left = without_selection(
            site.config_data, created=site.lock.config_created, added=site.lock.config_keys
        )
        changes.changes += rewrite(site.tree, site.config_path, left)
    return Plan(harnesses=site.lock.harnesses, _disk=changes)
