"""The trials of all that is no text for the model: servers, checks and secrets."""

from collections.abc import Iterator
from typing import Protocol

from skillkit._drive.environment import bare_environment
from skillkit._drive.session import Transcript, offline_run
from skillkit._features.doctor.guard_trials import GuardTrial, PatternTrial
from skillkit._features.doctor.hook_trials import HooksTrial
from skillkit._features.doctor.script import Script
from skillkit._features.doctor.secret_trials import SecretsTrial
from skillkit._features.doctor.server_trials import ServersTrial
from skillkit._features.doctor.subject import Subject
from skillkit._features.doctor.verdicts import Verdict
from skillkit._model.headless import Headless
from skillkit._model.manifest import Guard, Pattern
from skillkit._model.mcp import McpServer
from skillkit._model.secrets import Secrets
from skillkit._plugins.registry import Plugin


class Trial(Protocol):
    """It adds its steps to a script when it is made, and judges the run of that script."""

    def verdicts(self, transcript: Transcript) -> Iterator[Verdict]: ...


def plan_trials(
    script: Script, subject: Subject, plugin: Plugin, headless: Headless, *, allow_code: bool
) -> Iterator[Trial]:
    selection = subject.selection
    for name, secrets in selection.settings(Secrets).items():
        imported = plugin.harness.instructions(subject.context.files)
        yield SecretsTrial(script, name, secrets, imported=list(imported), taken=_own_variables(headless))
    for guard in selection.settings(Guard).values():
        yield GuardTrial(script, guard)
    for pattern in selection.settings(Pattern).values():
        yield PatternTrial(script, pattern)
    yield HooksTrial(script, subject.context, plugin.name, allow_code=allow_code)
    if servers := selection.settings(McpServer):
        yield ServersTrial(headless, servers, subject.request(plugin).mcp, allow_code=allow_code)


def _own_variables(headless: Headless) -> set[str]:
    with offline_run() as run:
        return {*bare_environment(run.home, run.cwd), *headless.launch(run).env}
