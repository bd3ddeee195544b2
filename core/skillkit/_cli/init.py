"""The command `init`."""

import typer

from skillkit._base.errors import NOTHING_WRITTEN
from skillkit._cli.common import Harnesses, Json, Yes, can_ask, invocation, split_names
from skillkit._cli.output import print_json, say
from skillkit._project.install import InstallOptions, default_harnesses, plan_install
from skillkit._project.install_root import InstallRoot
from skillkit._project.source_reader import LoadOptions

_NEXT = "Next: `skillkit show SOURCE`, and then `skillkit install SOURCE --only NAME,...`."


def init(
    context: typer.Context, harnesses: Harnesses = None, yes: Yes = False, as_json: Json = False
) -> None:
    """Start a project with no sources, for the harnesses that it uses."""
    with invocation(context).open_project() as project:
        chosen = split_names(harnesses)
        if project.config_data is not None:
            served = project.plugins.expand(project.config.harnesses or default_harnesses(project))
            message = f"{project.config_path} is already there, for {', '.join(served)}. {NOTHING_WRITTEN}"
        else:
            if chosen is None and can_ask(yes=yes, as_json=as_json):
                chosen = _ask(project)
            plan = plan_install(project, InstallOptions(sources=[], harnesses=chosen), LoadOptions())
            plan.apply()
            served = list(plan.harnesses)
            message = f"Created {project.config_path} for {', '.join(served)}."
    if as_json:
        print_json({"ok": True, "created": project.config_data is None, "harnesses": served})
    else:
        say(message, style="green")
        say(_NEXT)


def _ask(project: InstallRoot) -> list[str]:
    from skillkit._cli.chooser import choose_harnesses  # Its library is slow to import.

    titles = {plugin.name: plugin.harness.title for plugin in project.plugins}
    return choose_harnesses(titles, project.plugins.in_use(project.root))
