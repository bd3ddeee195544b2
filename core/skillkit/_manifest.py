"""The shape of corpus.toml."""

from typing import Annotated, Literal

from msgspec import Meta, field

from skillkit._schema import FORMAT, Table

Id = Annotated[str, Meta(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*\Z", max_length=64)]
Globs = str | tuple[str, ...]
Variables = dict[str, str | int | float | bool]
Event = Literal["start", "prompt", "before_tool", "after_tool", "stop", "compact"]


class Profile(Table, frozen=True):
    """A named part of a corpus."""

    description: str = ""
    includes: tuple[str, ...] = ()
    """Other profiles that come with this one."""
    languages: tuple[str, ...] = ()
    """As an include, it is dropped when the project names only other languages."""
    skills: tuple[str, ...] = ()
    rules: tuple[str, ...] = ()
    agents: tuple[str, ...] = ()
    commands: tuple[str, ...] = ()


class McpServer(Table, frozen=True):
    """A stdio server (`command`) or an HTTP one (`url`). `${NAME}` refers to the environment."""

    command: str = ""
    args: tuple[str, ...] = ()
    env: dict[str, str] = {}
    url: str = ""
    headers: dict[str, str] = {}
    enabled: bool = True


class Check(Table, frozen=True):
    """A later layer replaces the check with the same `id`, or switches it off."""

    id: Id
    enabled: bool = True


class Guard(Check, frozen=True):
    """Denies a write to `paths`, a write to a file with `header`, or a shell `command`."""

    paths: Globs = ()
    header: str = ""
    """A regular expression."""
    command: str = ""
    """A regular expression."""
    message: str = ""


class Pattern(Check, frozen=True):
    """Adds a reminder after a write that leaves `pattern` in a file."""

    paths: Globs = ()
    pattern: str = ""
    """A regular expression."""
    message: str = ""


class Gate(Check, frozen=True):
    """Runs `command` when the agent is about to stop and a file that matches `changed` has changed."""

    changed: Globs = ()
    command: tuple[str, ...] = ()
    timeout: Annotated[int, Meta(ge=1, le=540)] = 120
    """In seconds."""


class Hook(Check, frozen=True):
    """Runs a `script` of the corpus, or a `command` of the project, on a neutral event."""

    event: Event | None = None
    script: str = ""
    command: tuple[str, ...] = ()
    paths: Globs = ()
    timeout: Annotated[int, Meta(ge=1, le=50)] = 20
    """In seconds."""


class Lint(Table, frozen=True):
    """Settings for `skillkit lint`."""

    ignore: tuple[str, ...] = ()
    """Codes that are switched off in the whole corpus."""
    ignore_in: dict[str, tuple[str, ...]] = {}
    """By `[KIND/]NAME`: codes that are switched off in that item."""
    tools: tuple[str, ...] | None = None
    """The tool vocabulary. With one, any other tool-shaped name in a code span is an error."""
    not_tools: tuple[str, ...] = ()
    """Names that only look like tools."""


class Manifest(Table, frozen=True):
    """corpus.toml"""

    format: int = FORMAT
    name: str = ""
    version: str = ""
    description: str = ""
    author: str = ""
    npm_scope: str = ""
    """The scope of the npm packages that `skillkit pack` makes."""
    default_profiles: tuple[str, ...] | None = None
    """What a project gets when it names no profile. Without this key, it gets everything."""
    profiles: dict[str, Profile] = {}
    variables: Variables = {}
    """Default values for the items that have `template: true`."""
    mcp: dict[Id, McpServer] = {}
    """MCP servers by name."""
    guards: tuple[Guard, ...] = ()
    patterns: tuple[Pattern, ...] = ()
    gates: tuple[Gate, ...] = ()
    hooks: tuple[Hook, ...] = ()
    lint: Lint = field(default_factory=Lint)
