"""Which files changed in a turn: those that tools named, and those that git shows to differ."""

from __future__ import annotations

import json
import os

from skillkit_runtime.call import Call


def track(call: Call, watcher: str) -> None:
    """Record what this call changes. Each `watcher` has its own record, and resets it when it is done."""
    session = call.session
    if call.event.kind == "prompt" and session.read(f"{watcher}-dirty") is None:
        session.append(f"{watcher}-dirty", json.dumps(_dirty(call.root)))
    elif call.event.kind == "after_tool" and not call.event.failed and (call.writes or call.removes):
        session.append(f"{watcher}-changed", "".join(f"{path}\0" for path in call.writes + call.removes))


def changed(call: Call, watcher: str) -> list[str]:
    paths = set(filter(None, (call.session.read(f"{watcher}-changed") or "").split("\0")))
    if snapshot := call.session.read(f"{watcher}-dirty"):
        before, after = json.loads(snapshot), _dirty(call.root)
        paths |= {path for path in {*before, *after} if before.get(path) != _stamp(call.root, path)}
    return sorted(paths)


def reset(call: Call, watcher: str) -> None:
    call.session.delete(f"{watcher}-changed")
    call.session.delete(f"{watcher}-dirty")


def _dirty(root: str) -> dict[str, str]:
    """The times and size of each file that differs from HEAD, so that a further change to it shows too."""
    from skillkit_runtime.processes import git_output

    if not (answer := git_output(root, "rev-parse", "--show-prefix")):  # not in a repository
        return {}
    prefix = answer.rstrip("\n")
    status = git_output(root, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", ".")
    paths = (record[3 + len(prefix) :] for record in status.split("\0") if record)
    return {path: _stamp(root, path) for path in paths}


def _stamp(root: str, path: str) -> str:
    try:
        status = os.lstat(os.path.join(root, path))
    except OSError:
        return "absent"
    return f"{status.st_mtime_ns} {status.st_ctime_ns} {status.st_size}"
