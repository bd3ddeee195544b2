"""Queueing a maintenance batch for the files that changed in a turn."""

from __future__ import annotations

import json
import os
import sys

from skillkit_runtime import MAINTENANCE_SWITCH, changes
from skillkit_runtime.call import Call
from skillkit_runtime.living import Refusal
from skillkit_runtime.living.project import Project

_WATCHER = "maintenance"


def is_switched_off() -> bool:
    """Whether this user has turned maintenance off in the environment."""
    return os.environ.get(MAINTENANCE_SWITCH, "").strip().lower() in ("off", "0", "false", "no")


def watch(call: Call) -> None:
    if is_switched_off():
        return
    changes.track(call, _WATCHER)
    if call.event.kind not in ("prompt", "stop"):
        return
    from skillkit_runtime.living import worker
    from skillkit_runtime.living.queue import Queue

    project = Project(call.root, call.index)
    try:
        if call.event.kind == "stop":
            # Without commits: a pull or a change of branch is not this user's work to pay a run for.
            if paths := _code_among(project, changes.changed(call, _WATCHER, with_commits=False)):
                Queue(project).submit(paths, call.harness, call.event.model)
            changes.reset(call, _WATCHER)
        worker.start_if_needed(project)  # at a prompt, this takes up what a crash or a reboot has left
    except (Refusal, OSError) as error:
        print(f"skillkit: the rules are not maintained: {error}", file=sys.stderr)


def _code_among(project: Project, paths: list[str]) -> list[str]:
    """`paths` without rules and generated files, which a run may itself change during a later turn."""
    if not paths:
        return []
    with open(os.path.join(project.root, "skillkit.lock"), "rb") as file:
        lock = json.load(file)
    written = (key.partition(" ")[2] for key in lock if key.startswith(("file ", "document ")))
    ours = {"skillkit.lock", "skillkit.toml", *written}
    left_out = ours | project.ignored(paths)
    return [
        path
        for path in paths
        if path not in left_out
        and {".skillkit", ".git"}.isdisjoint(path.split("/"))
        and not project.is_rule_file(path)
    ]
