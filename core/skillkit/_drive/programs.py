"""Whether a harness is on this machine, and at which version."""

import re
import shutil
from dataclasses import dataclass, replace

from skillkit._drive.session import execute, offline_run
from skillkit._plugins.registry import Plugin


@dataclass(frozen=True)
class Program:
    """A harness's executable. `installed` is None if its plugin cannot run it."""

    installed: bool | None = None
    version: str | None = None
    tested_version: str | None = None


def find_program(plugin: Plugin) -> Program:
    if not (headless := plugin.headless()):
        return Program()
    if not shutil.which(headless.executable):
        return Program(False, None, headless.tested_version)
    with offline_run() as run:
        launch = replace(headless.launch(run), argv=[headless.executable, "--version"], dialogue=None)
        outcome = execute(launch, run, {}, timeout=30)
    version = re.search(r"\d+\.\d+\.\d+(?:-[\w.]*\w)?", outcome.stdout + outcome.stderr)
    return Program(True, version[0] if version and not outcome.exit_code else None, headless.tested_version)
