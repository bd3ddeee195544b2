"""How a plugin describes running its harness without a UI, against a given model endpoint.

A plugin only returns values. The core writes the files, starts the process and plays the model.
"""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from skillkit._model.evaluation import Evaluator


@dataclass(frozen=True, kw_only=True)
class Run:
    """One prompt to put to a harness. All paths are absolute."""

    prompt: str
    project: Path
    cwd: Path
    """Where the harness starts: the project or a folder inside it."""
    home: Path
    cache: Path
    """A folder that outlives the home, for what a harness would otherwise unpack at every start."""
    endpoint: str
    """The model's base URL, without `/v1`."""
    api_key: str = "dummy"
    command: str | None = None
    """A slash command or explicit skill to invoke, with the prompt as its arguments."""
    trusted: bool = True
    """Whether the project's settings, hooks and MCP servers count as approved by the user."""
    env: Mapping[str, str] = field(default_factory=dict)
    """The variables that the caller adds, such as one that moves the harness's folder."""

    @property
    def typed(self) -> str:
        """What a user would type: the prompt, after `/command` if there is one."""
        return f"/{self.command} {self.prompt}" if self.command else self.prompt


Dialogue: TypeAlias = Callable[[Iterator[str]], Iterator[str]]
"""Reads the harness's output lines and yields its input lines. When it returns, the input is closed."""


@dataclass(frozen=True)
class Launch:
    """The process that carries out a run, with every tool call allowed."""

    argv: Sequence[str]
    env: Mapping[str, str] = field(default_factory=dict)
    """Added to an environment that holds little more than `PATH` and `HOME`."""
    files: Mapping[str, str] = field(default_factory=dict)
    """Texts to write first, by path relative to the home. Avoid files that a user-level install writes."""
    dialogue: Dialogue | None = None


@dataclass(frozen=True)
class Read:
    """Read a file. In every step, a relative path starts at the project."""

    path: str | Path


@dataclass(frozen=True)
class Write:
    """Create a file. The core makes its folder beforehand, as not every harness does."""

    path: str | Path
    text: str


@dataclass(frozen=True)
class Edit:
    """Replace whole lines in a file. Some harnesses insist on a `Read` first."""

    path: str | Path
    old: str
    new: str


@dataclass(frozen=True)
class Shell:
    """Run a shell command."""

    command: str


@dataclass(frozen=True)
class LoadSkill:
    """Load a skill: by name where the harness has a tool for that, else by reading its SKILL.md at `path`."""

    name: str
    path: str | Path


@dataclass(frozen=True)
class Delegate:
    """Give a task to an agent and wait while it plays `script`.

    The agent's requests are recognised by `prompt`, so use words that occur nowhere else.
    """

    agent: str
    prompt: str
    script: Sequence[Turn] = ()


@dataclass(frozen=True)
class CallMcp:
    """Call a tool of an MCP server."""

    server: str
    tool: str
    arguments: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class Say:
    """Answer in words, which ends the model's work unless tool calls come in the same turn."""

    text: str


@dataclass(frozen=True)
class ToolCall:
    """A call in one harness's own terms. A string as `arguments` is the input of a free-form tool."""

    name: str
    arguments: Mapping[str, object] | str
    namespace: str | None = None


Action: TypeAlias = Read | Write | Edit | Shell | LoadSkill | Delegate | CallMcp
"""A step that `Headless.tool_calls` translates into a harness's own tool calls."""

Step: TypeAlias = Action | Say | ToolCall

Turn: TypeAlias = Step | tuple[Step, ...]
"""One reply of the model. A tuple makes parallel tool calls."""


@dataclass(frozen=True, kw_only=True)
class Copy:
    """A probe's scratch copy of a project's harness files."""

    root: Path
    original: Path
    managed: Set[str]
    """The files that skillkit wrote."""
    allow_code: bool
    """Whether the user lets the project's MCP servers, hooks and extensions start."""

    def foreign(self, *patterns: str) -> list[str]:
        """The paths that match, and that neither are nor hold something that skillkit wrote."""
        paths = (path.relative_to(self.root).as_posix() for p in patterns for path in self.root.glob(p))
        return sorted(p for p in paths if not any(f"{ours}/".startswith(f"{p}/") for ours in self.managed))

    def holding(self, text: str, pattern: str) -> list[str]:
        """The files that match and hold `text`, such as the commands that run a program."""
        files = (path for path in sorted(self.root.glob(pattern)) if path.is_file())
        return [
            path.relative_to(self.root).as_posix() for path in files if text.encode() in path.read_bytes()
        ]


@dataclass(frozen=True)
class Omit:
    """Leave a file or folder out of a probe's copy of the project; or, with `key`, one JSON or TOML value.

    Of a table of hooks by event, the entries that run skillkit's engine stay.
    """

    path: str
    key: tuple[str, ...] = ()


@dataclass(frozen=True)
class Replace:
    """Put a file with this text into a probe's copy of the project."""

    path: str
    text: str


class Headless(ABC):
    """One harness, run without a UI."""

    executable: str
    """The program to look for on `PATH`."""
    tested_version: str

    @abstractmethod
    def launch(self, run: Run) -> Launch:
        """Describe the process that carries out `run`."""

    @abstractmethod
    def tool_calls(self, action: Action, run: Run) -> Sequence[ToolCall]:
        """Translate `action` into the tool calls that a model would make in one reply."""

    def evaluator(self) -> Evaluator | None:
        """How `skillkit eval` drives the harness, if its events show when a skill is loaded."""
        return None

    def listed_skills(self, request: str) -> Sequence[tuple[str, str]] | None:
        """The name and description of each entry in the skill listing, from a request's text.

        Without this, a skill is recognised by its whole description.
        """
        return None

    def disarm(self, copy: Copy) -> Iterable[Omit | Replace]:
        """What to remove or replace in `copy` before the harness runs there.

        Always: settings that could bring in credentials or another model. Unless `copy.allow_code`: all
        that starts a process, such as MCP servers and hooks.
        """
        return ()


def calls_from(
    table: Mapping[type, tuple[str, Mapping[str, object]]], action: Action, run: Run
) -> list[ToolCall]:
    """For `tool_calls`: the tool of the action's class, with the action's fields in place of `{field}`."""
    (name, arguments), values = table[type(action)], dict(vars(action))
    if "path" in values:
        values["path"] = run.project / values["path"]
    given = {k: v.format(**values) if isinstance(v, str) else v for k, v in arguments.items()}
    return [ToolCall(name.format(**values), action.arguments if isinstance(action, CallMcp) else given)]


def tagged_skills(request: str) -> list[tuple[str, str]]:
    """For `listed_skills`: the entries of the `<available_skills>` form that Agent Skills recommends."""
    return re.findall(
        r"<skill>\s*<name>([^<]*)</name>\s*<description>(.*?)</description>", request, re.DOTALL
    )
