"""One event, with its paths as the project sees them."""

from __future__ import annotations

import os
import re

from skillkit_runtime.events import Event
from skillkit_runtime.index import Index
from skillkit_runtime.memory import Memory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


class Call:
    """`reads`, `writes` and `removes` are relative to `root`, and leave out what lies beyond it."""

    def __init__(self, event: Event, harness: str, home: str, state: str) -> None:
        self.event = event
        self.harness = harness
        self.home = home
        self.state = state
        self.index = Index(os.path.join(home, "index.json"))
        self.cwd = event.cwd or os.getcwd()
        self.base = os.path.dirname(os.path.dirname(home))
        """The folder that skillkit installed into."""
        self.root = self.base if self.index["scope"] == "project" else repository_of(self.cwd)
        self.unselected: set[str] = set()
        """The ids of the items that a package holds but the project does not want."""
        if self.index["scope"] == "package":  # they all share one state folder
            state = os.path.join(state, self.index["package"]["name"])
        self.session = Memory(state, event.session)
        self.memory = Memory(state, event.session, event.subagent)

        reads, writes, removes = ([*map(_usable, p)] for p in (event.reads, event.writes, event.removes))
        if event.command:
            from skillkit_runtime.shell import Effects

            effects = Effects(_usable(event.command), self.cwd)
            is_done = event.kind == "after_tool"
            reads += filter(os.path.isfile, effects.reads)
            writes += (path for path in effects.writes if not is_done or os.path.exists(path))
            removes += (path for path in effects.removes if not is_done or not os.path.lexists(path))
        self.opened = [os.path.normpath(os.path.join(self.cwd, os.path.expanduser(path))) for path in reads]
        """All that was read, as absolute paths."""
        self.reads, self.writes, self.removes = (
            self._inside(reads),
            self._inside(writes),
            self._inside(removes),
        )

    def mention(self, path: str) -> str:
        """An absolute path as the model should read it."""
        is_near = os.path.realpath(self.cwd) == os.path.realpath(self.root) and path.startswith(
            self.root + os.sep
        )
        return (path[len(self.root) + 1 :] if is_near else path).replace(os.sep, "/")

    def _inside(self, paths: Iterable[str]) -> list[str]:
        """Each path as it was spelt and, if it goes through a link, as what it leads to."""
        found = []
        for path in paths:
            spelt = os.path.join(self.cwd, os.path.expanduser(path))
            for resolve in (os.path.normpath, os.path.realpath):
                full, root = resolve(spelt), os.path.join(resolve(self.root), "")
                if os.path.normcase(full).startswith(os.path.normcase(root)):
                    found.append(full[len(root) :].replace(os.sep, "/"))
        return list(dict.fromkeys(found))


def _usable(text: str) -> str:
    """What no file name can hold would fail the call, and its guards with it."""
    return text if text.isascii() and "\0" not in text else re.sub("[\0\ud800-\udfff]", "\ufffd", text)


def repository_of(folder: str) -> str:
    candidate = folder
    while not os.path.exists(os.path.join(candidate, ".git")):
        if os.path.dirname(candidate) == candidate:
            return folder
        candidate = os.path.dirname(candidate)
    return candidate
