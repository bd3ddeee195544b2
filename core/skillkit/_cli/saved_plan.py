"""The plan for what is saved, for the commands that only look at it."""

from skillkit._cli.common import Invocation
from skillkit._cli.output import progress
from skillkit._project.install import InstallOptions, plan_install
from skillkit._project.plan import InternalPlan
from skillkit._project.source_reader import LoadOptions


def plan_saved(call: Invocation, *, user: bool = False) -> InternalPlan:
    """What `install` alone would do."""
    with call.open_project(user=user) as project:
        project.require_set_up()
        return plan_install(project, InstallOptions(), LoadOptions(progress=progress))
