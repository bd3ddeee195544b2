"""One call of the engine: the event, the project that it is in, and the files that it touches."""

from __future__ import annotations

import os
import re
import sys

from skillkit_runtime.checkouts import Checkouts
from skillkit_runtime.events import Event
from skillkit_runtime.index import Index, index_path
from skillkit_runtime.memory import Memory
from skillkit_runtime.paths import absolute, from_git_bash, inside, repository_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Call:
    """An event in its project. `reads`, `writes` and `removes` hold only the project's paths, relative."""

    def __init__(self, event: Event, harness: str, managed: str, state: str) -> None:
        self.event = event
        self.harness = harness
        self.managed = managed
        """The folder that holds the engine, its index and the rules."""
        self.state = state
        self.index = Index(index_path(managed))
        self.cwd = event.cwd or os.getcwd()
        if sys.platform == "win32":
            self.cwd = from_git_bash(self.cwd)
        self.install_root = os.path.dirname(os.path.dirname(managed))
        """The folder that skillkit installed into."""
        self.project = self.install_root if self.index["scope"] == "project" else repository_of(self.cwd)
        checkouts = Checkouts(self.project)
        self.root = checkouts.root_for(self.cwd)
        """Where the agent works: `project`, or the same folder in a linked worktree."""
        self.ignore_case = checkouts.ignore_case
        self.unselected: set[str] = set()
        """The ids of the items that a package holds but the project does not want."""
        if self.index["scope"] == "package":  # they all share one state folder
            state = os.path.join(state, self.index["package"]["name"])
        self.session = Memory(state, event.session)
        """Shared by the main agent and its subagents."""
        self.memory = Memory(state, event.session, event.subagent)
        """Of this one conversation: the main agent's, or a subagent's."""

        self.commands: list[list[str]] = []
        """The words of each command that a shell would run."""
        self.searched: list[str] = []
        """The folders that it would read through, as absolute paths."""
        reads, writes, removes = self._touched()
        self.changed = self._absolute(writes + removes)
        """All that was written or removed, as absolute paths."""
        self.opened = self._absolute(reads)
        """All that was read, as absolute paths."""
        self._files: dict[str, str] = {}
        self.reads = self._in_project(checkouts, reads)
        self.writes = self._in_project(checkouts, writes)
        self.removes = self._in_project(checkouts, removes, follow_link=False)
        self.removes_root = any(
            inside(path, self.root, self.ignore_case) is not None for path in self._absolute(removes)
        )
        """Whether it removes the project's own folder, or one above that."""

    def _absolute(self, paths: list[str]) -> list[str]:
        return [os.path.normpath(absolute(self.cwd, path)) for path in paths]

    def _touched(self) -> tuple[list[str], list[str], list[str]]:
        """What the tool reads, writes and removes, anywhere."""
        event = self.event
        reads, writes, removes = (
            [os.path.expanduser(_usable(path)) for path in paths]
            for paths in (event.reads, event.writes, event.removes)
        )
        if event.command:
            from skillkit_runtime.shell import effects_of

            is_done = event.kind == "after_tool"
            effects = effects_of(_usable(event.command), self.cwd, tool=event.tool, is_done=is_done)
            if effects.is_partial:
                from skillkit_runtime import failures

                message = "the command is too large to follow, so part is unchecked"
                print(f"skillkit: {message}", file=sys.stderr)
                failures.record(self.state, self.harness, message)
            self.commands = effects.commands
            self.searched = list(filter(os.path.isdir, effects.reads))
            reads += filter(os.path.isfile, effects.reads)
            writes += (path for path in effects.writes if not is_done or os.path.exists(path))
            removes += (path for path in effects.removes if not is_done or not os.path.lexists(path))
        return reads, writes, removes

    def _in_project(self, checkouts: Checkouts, paths: list[str], follow_link: bool = True) -> list[str]:
        """Those of `paths` that lie in the project, relative to it. `file` can then find each again."""
        found: dict[str, str] = {}
        for path in dict.fromkeys(paths):
            found |= checkouts.locate(self.cwd, path, follow_link)
        self._files |= found
        return list(found)

    def file(self, path: str) -> str:
        """Where one of the paths lies, which may be in another checkout than `root`."""
        return self._files.get(path) or os.path.join(self.root, path)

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
        full = absolute(cwd, os.path.expanduser(path))
        for resolve in (os.path.normpath, os.path.realpath):
            if relative := inside(resolve(root), resolve(full)):
                found.append(relative)
    return list(dict.fromkeys(found))


def _usable(text: str) -> str:
    """Replace the characters that no file name can hold. They would crash the call, and skip its guards."""
    return text if text.isascii() and "\0" not in text else re.sub("[\0\ud800-\udfff]", "\ufffd", text)
