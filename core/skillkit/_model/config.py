"""The shape of skillkit.toml."""

from dataclasses import dataclass, field
from typing import Annotated

from skillkit._formats.schema import FORMAT, Limits, Table
from skillkit._model.manifest import Variables
from skillkit._model.mcp import ServerOverrides
from skillkit._model.permissions import Permissions
from skillkit._model.secrets import Secrets


@dataclass(frozen=True)
class Maintenance(Table):
    """Keeping living rules current in the background."""

    enabled: bool = False
    """Starts a maintainer after each turn that changed files. It spends model calls."""
    parallel: Annotated[int, Limits(ge=1, le=16)] = 2
    """The most runs at one time."""
    timeout: Annotated[int, Limits(ge=1, le=86400)] = 600
    """Seconds that one run may take."""
    harness: str = ""
    """The harness that does the runs. Without this key, the one in which the files were changed."""
    models: dict[str, str] = field(default_factory=dict)
    """By harness: the model for the runs."""


@dataclass(frozen=True)
class Picks(Table):
    """What to take from one source, in place of what the project's `profiles` would give."""

    only: tuple[str, ...] | None = None
    """Items as `[KIND/]NAME`. The source then gives only these, what they need, and `profiles` here."""
    profiles: tuple[str, ...] | None = None
    """This source's own profiles."""


@dataclass(frozen=True)
class Config(Table):
    """skillkit.toml"""

    format: int = FORMAT
    sources: tuple[str, ...] | None = None
    """`starter`, a folder, `owner/repo[/subfolder][@ref]` or a git URL."""
    harnesses: tuple[str, ...] | None = None
    """The harnesses to deliver to, or `all`."""
    profiles: tuple[str, ...] = ()
    """Without any, each source gives its default profiles."""
    languages: tuple[str, ...] = ()
    """Drops what is meant only for other languages."""
    exclude: tuple[str, ...] = ()
    """Items to leave out, as `[SOURCE:][KIND/]NAME`."""
    on_demand: tuple[str, ...] = ()
    """Skills that are not listed but offered when they fit a prompt, as `[SOURCE:][KIND/]NAME`."""
    picks: dict[str, Picks] = field(default_factory=dict)
    """By source, written without its ref."""
    allowed_sources: tuple[str, ...] | None = None
    """URL patterns such as `github.com/acme/*`. Every other source is refused."""
    rename: dict[str, str] = field(default_factory=dict)
    """New names, by `[SOURCE:][KIND/]NAME`."""
    variables: Variables = field(default_factory=dict)
    """Values for templates, over those of the sources."""
    links: bool | None = None
    """`false` makes copies where there would be links."""
    commit: bool = True
    """`false` has git ignore the generated files. Each clone then runs `skillkit install`."""
    user_layer: bool = False
    """Lays `~/.skillkit` over the sources."""
    fit_budget: bool = False
    """Writes the harness settings that make room for every skill's description."""
    usage: bool = False
    """Counts on each machine which skills and rules are loaded, for `skillkit usage`."""
    before_write: bool = False
    """Holds back the first write to a scoped rule's files, unless the rule says `before-write: false`."""
    own_copies: tuple[str, ...] = ()
    """Harnesses that get their own files even where they also read another's. An item may come twice."""
    server_python: Annotated[tuple[str, ...], Limits(min_length=1)] = ("python3",)
    """The command that starts Python for the launcher of MCP servers."""
    secrets: Secrets | None = None
    permissions: Permissions | None = None
    maintenance: Maintenance = field(default_factory=Maintenance)
    mcp: dict[str, ServerOverrides] = field(default_factory=dict)
    """Changes to the sources' MCP servers, by name."""


@dataclass(frozen=True)
class LocalConfig(Table):
    """skillkit.local.toml. It adds one person's sources to a project, and says nothing of the team's."""

    format: int = FORMAT
    sources: tuple[str, ...] = ()
    """`starter`, a folder, `owner/repo[/subfolder][@ref]` or a git URL."""
    profiles: tuple[str, ...] = ()
    """Without any, each source gives its default profiles."""
    exclude: tuple[str, ...] = ()
    """Personal items to leave out, as `[SOURCE:][KIND/]NAME`."""
    picks: dict[str, Picks] = field(default_factory=dict)
    """By source, written without its ref."""
    rename: dict[str, str] = field(default_factory=dict)
    """New names for personal items, by `[SOURCE:][KIND/]NAME`."""
    variables: Variables = field(default_factory=dict)
    """Values for the templates of personal items, over the team's."""
    user_layer: bool = False
    """Adds the items in `~/.skillkit`."""
