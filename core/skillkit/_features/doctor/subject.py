"""What the doctor examines: a managed install, or a project's own harness files."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from skillkit._base.errors import Problem
from skillkit._disk.owned import Owned
from skillkit._model.corpus import Selection
from skillkit._model.items import Item
from skillkit._plugins.registry import Plugin
from skillkit._project.install import InstallOptions, plan_install
from skillkit._project.install_root import InstallRoot
from skillkit._project.loading import LoadOptions
from skillkit._project.plan import Plan
from skillkit._project.unmanaged import UnmanagedItems
from skillkit._render.context import RenderContext
from skillkit._render.request import Request
from skillkit._render.user_files import UserFiles


@dataclass
class Subject:
    site: InstallRoot
    plugins: Sequence[Plugin]
    delivery: RenderContext
    plan: Plan | None = None
    """None in a project that skillkit does not manage."""
    extras: Sequence[Item] = ()
    """Hand-made items beside a managed install. They are not meant for every harness."""
    unreadable: Sequence[Problem] = field(default_factory=list)

    @property
    def selection(self) -> Selection:
        return self.delivery.selection

    def request(self, plugin: Plugin) -> Request:
        return Request(self.delivery, plugin.name)


def examine(site: InstallRoot, named: Sequence[str] | None, reading: LoadOptions) -> Subject:
    plugins = site.plugins
    found = UnmanagedItems(site, list(plugins), instructions=False)
    own = tuple(item for item in found.settled.items.values() if item.body)
    if not site.is_set_up:
        chosen = plugins.require(plugins.expand(named or plugins.in_use(site.root) or ["all"]))
        files = UserFiles(site.tree, Owned(site.tree, []))
        delivery = RenderContext(Selection(items=own), chosen, "project", site.tree, files)
        return Subject(site, chosen, delivery, unreadable=found.folder.problems)

    plan = plan_install(site, InstallOptions(), reading)
    assert plan._delivery
    asked = plugins.expand(named or plan.harnesses)
    chosen = [plugin for plugin in plugins.require(asked) if plugin.name in plan.harnesses]
    bodies = {item.body for item in plan.selection.items}
    extras = [item for item in own if item.id not in plan.selection.reasons and item.body not in bodies]
    return Subject(site, chosen, plan._delivery, plan, extras, found.folder.problems)
