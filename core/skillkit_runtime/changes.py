"""Which files changed in a turn: those that tools named, and those that git shows, committed or not."""

from __future__ import annotations

import json
import os

from skillkit_runtime.call import Call


def track(call: Call, watcher: str) -> None:
    """Record what this call changes. Each `watcher` has its own record, and resets it when it is done."""
    session = call.session
    if call.event.kind == "prompt" and session.read(f"{watcher}-dirty") is None:
        head, dirty = _git_state(call.root)
        session.replace(f"{watcher}-head", f"{head} {call.root}")
        session.append(f"{watcher}-dirty", json.dumps(dirty))
    elif call.event.kind == "after_tool" and not call.event.failed and (call.writes or call.removes):
        session.append(f"{watcher}-changed", "".join(f"{path}\0" for path in call.writes + call.removes))


def changed(call: Call, watcher: str, *, with_commits: bool = True) -> list[str]:
    """`with_commits` adds what HEAD has gained or lost, be it by a commit, a pull or a reset."""
    paths = set((call.session.read(f"{watcher}-changed") or "").split("\0"))
    if snapshot := call.session.read(f"{watcher}-dirty"):
        head, after = _git_state(call.root)
        old_head, _, old_root = (call.session.read(f"{watcher}-head") or f"{head} {call.root}").partition(" ")
        has_moved = old_root != call.root  # into a worktree, of which the snapshot says nothing
        before = {} if has_moved else json.loads(snapshot)
        candidates = {*before, *after}
        if with_commits:
            candidates.update(_committed(call.root, old_head, head, since_fork=has_moved))
        paths |= {path for path in candidates if before.get(path) != _stamp(call.root, path)}
    return sorted(paths - {""})


def reset(call: Call, watcher: str) -> None:
    call.session.delete(f"{watcher}-changed")
    call.session.delete(f"{watcher}-dirty")
    call.session.delete(f"{watcher}-head")


def _git_state(root: str) -> tuple[str, dict[str, str]]:
    """HEAD's commit, and the times and size of each file that differs, so that a further change shows too."""
    if not (answer := _git(root, "rev-parse", "--show-prefix", "--verify", "--quiet", "HEAD")):
        return "", {}  # not in a repository
    prefix, _, head = answer.partition("\n")
    status = _git(root, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", ".")
    # A record is two letters, a space, and a path from the top of the repository.
    paths = (record[3 + len(prefix) :] for record in status.split("\0") if record)
    return head.strip(), {path: _stamp(root, path) for path in paths}


def _committed(root: str, old: str, new: str, since_fork: bool) -> list[str]:
    """The files that differ between two commits. `old` is empty if there was none yet."""
    if not new or new == old:
        return []
    if not old:
        return _git(root, "ls-tree", "-r", "-z", "--name-only", new).split("\0")
    commits = f"{old}...{new}" if since_fork else f"{old}..{new}"
    return _git(root, "diff", "-z", "--name-only", "--no-renames", "--relative", commits, "--").split("\0")


def _git(root: str, *arguments: str) -> str:
    from skillkit_runtime.processes import git_output

    return git_output(root, *arguments)


def _stamp(root: str, path: str) -> str:
    try:
        status = os.lstat(os.path.join(root, path))
    except OSError:
        return "absent"
    return f"{status.st_mtime_ns} {status.st_ctime_ns} {status.st_size}"
