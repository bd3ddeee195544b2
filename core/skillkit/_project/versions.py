"""The version of skillkit in a project's lock, which keeps an older one from downgrading the files."""

from dataclasses import replace

from skillkit._base.errors import Problem
from skillkit._disk.lock import PROJECT_FORMAT, Lock
from skillkit._plugins.registry import skillkit_distribution
from skillkit._project.install_root import InstallRoot

UPGRADE = "Upgrade skillkit. To go back to this version's files on purpose, run `skillkit install --force`."


def downgrade(project: InstallRoot) -> Problem | None:
    recorded, own = project.lock.skillkit, skillkit_distribution().version
    if recorded in ("", own):
        return None
    from packaging.version import InvalidVersion, Version

    try:
        if Version(recorded) <= Version(own):
            return None
    except InvalidVersion:
        return Problem(f"names the skillkit version '{recorded}', which is not a version", project.lock_path)
    return Problem(f"was written by skillkit {recorded}, and this is the older {own}", project.lock_path)


def stamped(lock: Lock, project: InstallRoot) -> Lock:
    """With this version, unless nothing else changes: the same output is no reason to lock anyone out."""
    before = project.lock_in_file
    if before and not downgrade(project):
        unchanged = replace(lock, format=before.format, skillkit=before.skillkit)
        if unchanged.encode() == before.encode():
            return before
    return replace(lock, format=PROJECT_FORMAT, skillkit=skillkit_distribution().version)
