"""What the doctor examines: a managed install, or a project's own harness files."""

from collections.abc import Sequence
from dataclasses import dataclass

from skillkit._base.errors import Problem
from skillkit._model.items import Item
from skillkit._model.selection import SelectedItems
from skillkit._plugins.registry import Plugin
from skillkit._project.install import InstallOptions, plan_install
from skillkit._project.install_root import InstallRoot
from skillkit._project.plan import InternalPlan
from skillkit._project.source_reader import LoadOptions
from skillkit._project.unmanaged import UnmanagedItems
from skillkit._render.context import RenderContext
from skillkit._render.request import Request


@dataclass
class Subject:
    project: InstallRoot
    plugins: Sequence[Plugin]
    context: RenderContext
    plan: InternalPlan | None = None
    """None in a project that skillkit does not manage."""
    extras: Sequence[Item] = ()
    """The user's own items beside a managed install. They are not meant for every harness."""
    unreadable: Sequence[Problem] = ()
    more_files: Sequence[str] = ()
    """What a probe needs besides the harnesses' files."""

    @property
    def selection(self) -> SelectedItems:
        return self.context.selection

    def request(self, plugin: Plugin) -> Request:
        return Request(self.context, plugin.name)


def examine(project: InstallRoot, named: Sequence[str] | None, load_options: LoadOptions) -> Subject:
    plugins = project.plugins
    found = UnmanagedItems(project, list(plugins), instructions=False)
    own = tuple(item for item in found.items.values() if item.body)
    if not project.is_set_up:
        chosen = plugins.require(plugins.expand(named or plugins.in_use(project.root) or ["all"]))
        context = RenderContext(SelectedItems(items=own), chosen, project.tree)
        return Subject(project, chosen, context, unreadable=found.folder.problems)

    plan = plan_install(project, InstallOptions(), load_options)
    assert plan.context
    asked = plugins.expand(named or plan.harnesses)
    chosen = [plugin for plugin in plugins.require(asked) if plugin.name in plan.harnesses]
    bodies = {item.body for item in plan.selection.markdown_items}
    extras = [item for item in own if item.id not in plan.selection.reasons and item.body not in bodies]
    return Subject(project, chosen, plan.context, plan, extras, found.folder.problems)
