"""The shape of corpus.toml."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Annotated, Literal

from skillkit._formats.schema import FORMAT, Limits, Table
from skillkit._model.mcp import McpServer
from skillkit._model.permissions import Permissions
from skillkit._model.secrets import Secrets
from skillkit._model.settings import Settings

Id = Annotated[str, Limits(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$", max_length=64)]
Globs = str | tuple[str, ...]
Variables = dict[str, str | int | float | bool]
Event = Literal["start", "prompt", "before_tool", "after_tool", "stop", "compact"]
Preset = Literal["style", "spec"]


@dataclass(frozen=True)
class Check(Settings):
    """The base of the items that the runtime carries out. `id` is the item's name."""

    id: Id
    enabled: bool = True


@dataclass(frozen=True)
class Guard(Check):
    """Denies a write to `paths`, a write to a file with `header`, or a shell `command`."""

    glob_field = "paths"
    paths: Globs = ()
    header: str = ""
    """A regular expression."""
    command: str = ""
    """A regular expression."""
    message: str = ""

    def mistakes(self) -> Iterator[str]:
        if not (self.paths or self.header or self.command):
            yield "needs `paths`, `header` or `command`"
        if not self.message:
            yield "needs a `message`"
        yield from _invalid_regexes(self.header, self.command)


@dataclass(frozen=True)
class Pattern(Check):
    """Adds a reminder after a write that leaves `pattern` in a file."""

    glob_field = "paths"
    paths: Globs = ()
    pattern: str = ""
    """A regular expression."""
    message: str = ""

    def mistakes(self) -> Iterator[str]:
        if not self.pattern:
            yield "needs a `pattern`"
        if not self.message:
            yield "needs a `message`"
        yield from _invalid_regexes(self.pattern)


@dataclass(frozen=True)
class Gate(Check):
    """Runs `command` when the agent is about to stop and a file that matches `changed` has changed."""

    glob_field = "changed"
    changed: Globs = ()
    command: tuple[str, ...] = ()
    timeout: Annotated[int, Limits(ge=1, le=540)] = 120
    """In seconds."""

    def mistakes(self) -> Iterator[str]:
        if not self.command:
            yield "needs a `command`"

    def command_line(self) -> str:
        return shlex.join(self.command)


@dataclass(frozen=True)
class Hook(Check):
    """Runs a `script` of the corpus, or a `command` of the project, on a neutral event."""

    glob_field = "paths"
    event: Event | None = None
    script: str = ""
    command: tuple[str, ...] = ()
    paths: Globs = ()
    timeout: Annotated[int, Limits(ge=1, le=50)] = 20
    """In seconds."""
    after_compaction: bool = False
    """At `start`: it runs again once the conversation has been compacted."""
    with_commands: bool = False
    """At `stop`: it is told each shell command that has run in the session, and its exit code."""
    template: bool = False
    """Variables are filled in in `command`."""

    def mistakes(self) -> Iterator[str]:
        if not self.event:
            yield "needs an `event`"
        if not (self.script or self.command):
            yield "needs `script` or `command`"
        if self.after_compaction and self.event != "start":
            yield "has `after_compaction`, which needs the event `start`"
        if self.with_commands and self.event != "stop":
            yield "has `with_commands`, which needs the event `stop`"

    def command_line(self) -> str:
        return shlex.join(filter(None, (self.script, *self.command)))

    def script_path(self) -> str:
        return self.script


@dataclass(frozen=True)
class Profile(Table):
    """A named part of a corpus. A server or a check that no profile names comes with every profile."""

    description: str = ""
    includes: tuple[str, ...] = ()
    """Other profiles that come with this one."""
    languages: tuple[str, ...] = ()
    """As an include, it is dropped when the project names only other languages."""
    skills: tuple[str, ...] = ()
    rules: tuple[str, ...] = ()
    agents: tuple[str, ...] = ()
    commands: tuple[str, ...] = ()
    mcp: tuple[str, ...] = ()
    guards: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()
    gates: tuple[str, ...] = ()
    hooks: tuple[str, ...] = ()
    secrets: tuple[str, ...] = ()
    """The corpus's own name, if its `[secrets]` is to come only with this profile."""
    permissions: tuple[str, ...] = ()
    """The same for its `[permissions]`."""


@dataclass(frozen=True)
class Lint(Table):
    """Settings for `skillkit lint`."""

    presets: tuple[Preset, ...] = ()
    """More checks: `style` for house style, and `spec` for the letter of the Agent Skills standard."""
    ignore: tuple[str, ...] = ()
    """Codes that are switched off in the whole corpus."""
    ignore_in: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """By `[KIND/]NAME`: codes that are switched off in that item."""
    tools: tuple[str, ...] | None = None
    """The tool vocabulary. With one, any other tool-shaped name in a code span is an error."""
    not_tools: tuple[str, ...] = ()
    """Names that only look like tools."""


@dataclass(frozen=True)
class Manifest(Table):
    """corpus.toml"""

    format: int = FORMAT
    name: str = ""
    version: str = ""
    description: str = ""
    author: str = ""
    license: str = ""
    """An SPDX expression, such as `MIT OR Apache-2.0`. This and the next three go into every package."""
    repository: str = ""
    homepage: str = ""
    keywords: tuple[str, ...] = ()
    npm_scope: str = ""
    """The scope of the npm packages that `skillkit pack` makes."""
    default_profiles: tuple[str, ...] | None = None
    """What a project gets when it names no profile. Without this key, it gets everything."""
    profiles: dict[str, Profile] = field(default_factory=dict)
    variables: Variables = field(default_factory=dict)
    """Default values for the items that have `template: true`."""
    mcp: dict[Id, McpServer] = field(default_factory=dict)
    """MCP servers by name."""
    guards: tuple[Guard, ...] = ()
    patterns: tuple[Pattern, ...] = ()
    gates: tuple[Gate, ...] = ()
    hooks: tuple[Hook, ...] = ()
    secrets: Secrets | None = None
    permissions: Permissions | None = None
    lint: Lint = field(default_factory=Lint)


def _invalid_regexes(*regexes: str) -> Iterator[str]:
    for regex in regexes:
        try:
            re.compile(regex)
        except (re.error, RecursionError, OverflowError) as error:
            yield f"has an invalid regular expression: {error}"
