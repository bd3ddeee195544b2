"""Paths as people and shells spell them. The path itself shows whether Windows's conventions hold."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def is_windows(folder: str) -> bool:
    """Whether an absolute path has a drive or a share."""
    return folder[1:2] == ":" or folder.startswith("\\\\")


def conventions(folder: str) -> Any:
    """The `os.path` of the system that `folder` is on."""
    return __import__("ntpath") if is_windows(folder) else os.path


def absolute(cwd: str, path: str) -> str:
    """`path` from the folder `cwd`. A `..` stays, since it may follow a link."""
    if is_windows(cwd):
        path = from_git_bash(path).replace("/", "\\")
        if path.startswith("\\\\?\\UNC\\"):
            path = "\\\\" + path.removeprefix("\\\\?\\UNC\\")
        path = path.removeprefix("\\\\?\\")
    joined: str = conventions(cwd).join(cwd, path)
    return joined


def from_git_bash(path: str) -> str:
    """`/c/src` as `C:/src`. Cygwin's form counts too."""
    rest = path.removeprefix("/cygdrive")
    if rest[:1] == "/" and rest[1:2].isalpha() and rest[2:3] in ("", "/"):
        return f"{rest[1].upper()}:/{rest[3:]}"
    return path


def inside(folder: str, path: str, ignore_case: bool = False) -> str | None:
    """`path` relative to `folder`, with `/`; empty for the folder itself, and None if it is elsewhere."""
    if is_windows(folder):
        folder, path, ignore_case = folder.replace("\\", "/"), path.replace("\\", "/"), True
    prefix = folder.rstrip("/") + "/"
    start = (path + "/")[: len(prefix)]
    if start == prefix or (ignore_case and start.lower() == prefix.lower()):
        return path[len(prefix) :]
    return None


def ignores_case(root: str) -> bool:
    """Whether the file system finds a project, or what marks it, under a name in the wrong case."""
    wrong = {os.path.join(root, ".SKILLKIT"), os.path.join(root, ".GIT"), root.swapcase()} - {root}
    return any(map(os.path.exists, wrong))


def repository_of(folder: str) -> str:
    candidate = folder
    while not os.path.exists(os.path.join(candidate, ".git")):
        if os.path.dirname(candidate) == candidate:
            return folder
        candidate = os.path.dirname(candidate)
    return candidate
