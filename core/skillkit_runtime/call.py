"""One call of the engine: the event, the project that it is in, and the files that it touches."""

from __future__ import annotations

import os
import re

from skillkit_runtime.events import Event
from skillkit_runtime.index import Index, index_path
from skillkit_runtime.memory import Memory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Call:
    """An event in its project. `reads`, `writes` and `removes` hold only paths in `root`, relative to it."""

    def __init__(self, event: Event, harness: str, managed: str, state: str) -> None:
        self.event = event
        self.harness = harness
        self.managed = managed
        """The folder that holds the engine, its index and the rules."""
        self.state = state
        self.index = Index(index_path(managed))
        self.cwd = event.cwd or os.getcwd()
        self.install_root = os.path.dirname(os.path.dirname(managed))
        """The folder that skillkit installed into."""
        self.root = self.install_root if self.index["scope"] == "project" else repository_of(self.cwd)
        self.unselected: set[str] = set()
        """The ids of the items that a package holds but the project does not want."""
        if self.index["scope"] == "package":  # they all share one state folder
            state = os.path.join(state, self.index["package"]["name"])
        self.session = Memory(state, event.session)
        self.memory = Memory(state, event.session, event.subagent)

        reads = [_usable(path) for path in event.reads]
        writes = [_usable(path) for path in event.writes]
        removes = [_usable(path) for path in event.removes]
        if event.command:
            from skillkit_runtime.shell import Effects

            effects = Effects(_usable(event.command), self.cwd)
            is_done = event.kind == "after_tool"
            reads += filter(os.path.isfile, effects.reads)
            writes += (path for path in effects.writes if not is_done or os.path.exists(path))
            removes += (path for path in effects.removes if not is_done or not os.path.lexists(path))
        self.opened = [os.path.normpath(os.path.join(self.cwd, os.path.expanduser(path))) for path in reads]
        """All that was read, as absolute paths."""
        self.reads = paths_inside(self.root, self.cwd, reads)
        self.writes = paths_inside(self.root, self.cwd, writes)
        self.removes = paths_inside(self.root, self.cwd, removes)

    def display_path(self, path: str) -> str:
        """An absolute path as it is shown to the model: relative, if the model works in the root."""
        if path.startswith(self.root + os.sep) and os.path.realpath(self.cwd) == os.path.realpath(self.root):
            path = path[len(self.root) + 1 :]
        return path.replace(os.sep, "/")

    def rule_file(self, name: str) -> str:
        return os.path.join(self.managed, "rules", f"{name}.md")

    def rule_text(self, name: str) -> str:
        with open(self.rule_file(name), encoding="utf-8") as file:
            return file.read().strip()


def load_dialect(managed: str, harness: str) -> Any:
    """The module that reads a harness's payloads, or None if the harness sends neutral events."""
    if not os.path.exists(os.path.join(managed, "skillkit_runtime", "dialects", f"{harness}.py")):
        return None
    return __import__(f"skillkit_runtime.dialects.{harness}", fromlist=["parse"])


def paths_inside(root: str, cwd: str, paths: list[str]) -> list[str]:
    """Those of `paths` that are in `root`, relative to it. A path through a link also gives its target."""
    found = []
    for path in paths:
        absolute = os.path.join(cwd, os.path.expanduser(path))
        for resolve in (os.path.normpath, os.path.realpath):
            full, prefix = resolve(absolute), os.path.join(resolve(root), "")
            if os.path.normcase(full).startswith(os.path.normcase(prefix)):
                found.append(full[len(prefix) :].replace(os.sep, "/"))
    return list(dict.fromkeys(found))


def _usable(text: str) -> str:
    """Replace the characters that no file name can hold. They would crash the call, and skip its guards."""
    return text if text.isascii() and "\0" not in text else re.sub("[\0\ud800-\udfff]", "\ufffd", text)


def repository_of(folder: str) -> str:
    candidate = folder
    while not os.path.exists(os.path.join(candidate, ".git")):
        if os.path.dirname(candidate) == candidate:
            return folder
        candidate = os.path.dirname(candidate)
    return candidate
