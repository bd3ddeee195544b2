"""Refusing a workspace in which Pi would load something that was not deployed, and so never checked."""

import json
import os
from collections.abc import Iterator
from pathlib import Path

import skillkit
from skillkit import Problem, UsageError

_AGENT = ".home/.pi/agent"
_LOADED = (
    ".pi",
    *(f"{_AGENT}/{name}" for name in ("extensions", "prompts", "SYSTEM.md", "APPEND_SYSTEM.md", "mcp.json")),
)
_WRITTEN_BY_PI = (".pi/npm/", ".pi/git/")  # the packages that the deployed settings name
_LOADING_SETTINGS = ("extensions", "packages", "prompts")


def lock_name(scenario: str) -> str:
    return f"scenario-{scenario}.lock"


def require_unchanged(workspace: Path, scenario: str) -> None:
    if problems := [Problem(cause, str(workspace / path)) for path, cause in _changes(workspace, scenario)]:
        remedy = (
            "Make the change in the scenario, remove what was added, and deploy again: "
            f"skillkit scenario deploy {scenario} --apply --force"
        )
        raise UsageError(*problems, remedy=remedy)


def _changes(workspace: Path, scenario: str) -> Iterator[tuple[str, str]]:
    lock = lock_name(scenario)
    if not (workspace / lock).is_file():
        yield lock, "is missing, so what was deployed is unknown"
        return
    # A plan to remove it all has a conflict for each file that is not as it was written.
    for conflict in skillkit.plan_files(workspace, [], lock=lock).conflicts:
        yield conflict.path, "has changed since it was deployed"
    deployed = json.loads((workspace / lock).read_bytes()).get("files", {})
    yield from ((path, "is missing") for path in deployed if not (workspace / path).exists())
    for path in _loaded_files(workspace):
        if path not in deployed and not path.startswith(_WRITTEN_BY_PI):
            yield path, "was added after the deploy"
    settings = workspace / _AGENT / "settings.json"
    text = settings.read_text(encoding="utf-8", errors="replace") if settings.is_file() else ""
    if any(f'"{key}"' in text for key in _LOADING_SETTINGS):
        yield f"{_AGENT}/settings.json", "names extensions, packages or prompts that were not deployed"


def _loaded_files(workspace: Path) -> Iterator[str]:
    for place in (workspace / name for name in _LOADED):
        found = [place] if place.is_file() else []
        for base, folders, files in os.walk(place):
            links = [name for name in folders if Path(base, name).is_symlink()]
            found += (Path(base, name) for name in (*files, *links) if name != ".DS_Store")
        yield from (path.relative_to(workspace).as_posix() for path in found)
