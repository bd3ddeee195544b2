"""Finding the folders of a monorepo that have a `.skillkit/` of their own."""

import os
import subprocess

from skillkit._base.paths import CONFIG, OWN


def subtrees(root: str | os.PathLike[str]) -> list[str]:
    """One with a skillkit.toml is a project of its own, and is left out.

    Git does the reading, so `disk` cannot record it. The status cache calls this again instead.
    """
    folders = {holder: os.path.join(root, holder, "") for holder in _holders(os.fspath(root))}
    return [
        h for h, path in folders.items() if os.path.isdir(path + OWN) and not os.path.exists(path + CONFIG)
    ]


def _holders(root: str) -> list[str]:
    """Git knows which folders are ignored, and is much the faster in a large repository."""
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", f"*/{OWN}/*"]
    try:
        paths = subprocess.check_output(command, cwd=root, stderr=subprocess.DEVNULL).split(b"\0")
    except (OSError, subprocess.CalledProcessError):
        return _walk(root)
    holders = {os.fsdecode(path).partition(f"/{OWN}/")[0] for path in paths if path}
    return sorted(holder for holder in holders if not any(map(_is_passed_over, holder.split("/"))))


def _walk(root: str) -> list[str]:
    found = []
    for base, folders, _ in os.walk(root):
        if OWN in folders and base != root:
            found.append(os.path.relpath(base, root).replace(os.sep, "/"))
        folders[:] = [name for name in folders if not _is_passed_over(name)]
    return sorted(found)


def _is_passed_over(name: str) -> bool:
    return name.startswith(".") or name == "node_modules"
