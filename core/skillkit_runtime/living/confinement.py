"""The guard on a maintainer: no shell, and no write but to the project's own rule files."""

from __future__ import annotations

import os

from skillkit_runtime.call import Call
from skillkit_runtime.living.project import Project
from skillkit_runtime.living.queue import Queue


def denial(call: Call, run: str) -> str:
    """Why the call must not be made, or an empty string. Unlike other guards, this one fails closed."""
    try:
        if reason := _violation(call, run):
            Queue(Project(call.root, call.index)).record_refusal(run, reason)
        return reason
    except Exception as error:
        return f"The maintainer's guard failed, so the call is refused: {error!r}"


def _violation(call: Call, run: str) -> str:
    event, project = call.event, Project(call.root, call.index)
    settings = project.index["maintenance"]
    if event.command and not settings["maintainers"].get(call.harness, {}).get("is_sandboxed"):
        return "A maintainer has no shell."
    for given in (*event.writes, *event.removes):
        real = os.path.realpath(os.path.join(call.cwd, os.path.expanduser(given)))
        path = project.relative(real, call.cwd)
        is_url = "://" in given  # which a harness may turn into any path
        if is_url or not (path and project.is_rule_file(path)):
            folders = ", ".join(settings["folders"])
            return f"A maintainer may write only Markdown files in {folders}, not {given}."
        if cause := Queue(project).claim(run, path):
            return f"{path} cannot be written: {cause}."
    return ""
