"""What the doctor examines: a managed install, or a project's own harness files."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from skillkit._corpus import Selection
from skillkit._disk.owned import Owned
from skillkit._errors import Problem
from skillkit._items import Item
from skillkit._plugins import Plugin
from skillkit._render.delivery import Delivery
from skillkit._render.request import Request
from skillkit._render.user_files import UserFiles
from skillkit._workflow.hand_made import HandMade
from skillkit._workflow.install import Choice, plan_install
from skillkit._workflow.loading import Reading
from skillkit._workflow.plan import Plan
from skillkit._workflow.site import Site


@dataclass
class Subject:
    site: Site
    plugins: Sequence[Plugin]
    delivery: Delivery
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


def examine(site: Site, named: Sequence[str] | None, reading: Reading) -> Subject:
    plugins = site.plugins
    found = HandMade(site, list(plugins), instructions=False)
    own = tuple(item for item in found.settled.items.values() if item.body)
    if not site.is_set_up:
        chosen = plugins.require(plugins.expand(named or plugins.in_use(site.root) or ["all"]))
        files = UserFiles(site.tree, Owned(site.tree, []))
        delivery = Delivery(Selection(items=own), chosen, "project", site.tree, files)
        return Subject(site, chosen, delivery, unreadable=found.folder.problems)

    plan = plan_install(site, Choice(), reading)
    assert plan._delivery
    asked = plugins.expand(named or plan.harnesses)
    chosen = [plugin for plugin in plugins.require(asked) if plugin.name in plan.harnesses]
    bodies = {item.body for item in plan.selection.items}
    extras = [item for item in own if item.id not in plan.selection.reasons and item.body not in bodies]
    return Subject(site, chosen, plan._delivery, plan, extras, found.folder.problems)
