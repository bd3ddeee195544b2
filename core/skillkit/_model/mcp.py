"""An MCP server's settings, and what a harness can do with them."""

import json
import re
import shlex
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Literal

from skillkit._base.errors import Unreadable
from skillkit._base.text import deep_merge
from skillkit._formats.schema import Limits, Table, convert, to_data
from skillkit._model.settings import Settings

REFERENCE = re.compile(r"\$\{(?:env:)?(?P<name>[A-Za-z_]\w*)(?::-(?P<default>[^}]*))?\}")
_LOCAL_KEYS = ("command", "args", "env", "cwd", "env_file")
_REMOTE_KEYS = ("url", "headers", "transport")
_COMMON_KEYS = (*_LOCAL_KEYS, *_REMOTE_KEYS, "enabled")


@dataclass(frozen=True)
class OAuth(Table):
    """How to sign in to a server that does not register its clients by itself."""

    client_id: str = ""
    client_secret: str = ""
    scopes: tuple[str, ...] = ()
    callback_port: Annotated[int, Limits(ge=0, le=65535)] = 0
    callback_url: str = ""
    metadata_url: str = ""
    """Where the authorization server describes itself."""


@dataclass(frozen=True)
class McpServer(Settings):
    """A stdio server (`command`) or an HTTP one (`url`). `${NAME}` refers to the environment."""

    command: str = ""
    args: tuple[str, ...] = ()
    env: dict[str, str] = field(default_factory=dict)
    url: str = ""
    headers: dict[str, str] = field(default_factory=dict)
    enabled: bool = True
    cwd: str = ""
    """The folder that `command` starts in, relative to the project."""
    env_file: str = ""
    """A file of `NAME=value` lines for the server's environment, relative to the project."""
    transport: Literal["http", "sse", "ws"] = "http"
    """The protocol behind `url`."""
    oauth: OAuth = OAuth()
    overrides: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By harness: other values for these keys, and keys of the harness's own."""

    def mistakes(self) -> Iterator[str]:
        if bool(self.command) == bool(self.url):
            yield "needs either `command` or `url`"
        elif (self.url and (self.args or self.env)) or (self.command and self.headers):
            yield "mixes `command`, `args`, `env` with `url`, `headers`"
        elif self.url and (self.cwd or self.env_file):
            yield "needs `command` for `cwd` or `env_file`"
        elif self.command and (self.transport != "http" or self.oauth != OAuth()):
            yield "needs `url` for `transport` or `oauth`"
        else:
            yield from self._mistakes_in_overrides()

    def _mistakes_in_overrides(self) -> Iterator[str]:
        for harness, override in self.overrides.items():
            try:
                causes = list(self.changed_by(override).mistakes())
            except Unreadable as error:
                causes = [f"has a mistake in {error}"]
            yield from (f"{cause} (in its overrides for {harness})" for cause in causes)

    def changed_by(self, override: Mapping[str, Any]) -> "McpServer":
        """The server with the common keys of `override`, and without overrides of its own."""
        if not override:  # the usual case, which needs no new check
            return replace(self, overrides={})
        settings = to_data(self, defaults=False)
        dropped = ["overrides"]
        if "url" in override:
            dropped += _LOCAL_KEYS
        if "command" in override:
            dropped += (*_REMOTE_KEYS, "oauth")
        kept = {key: value for key, value in settings.items() if key not in dropped}
        changed = deep_merge(kept, split_override(override)[0])
        for key in ("env", "headers"):
            if isinstance(changed.get(key), dict):  # `false` takes an entry out
                changed[key] = {name: value for name, value in changed[key].items() if value is not False}
        return convert(changed, McpServer)

    def command_line(self) -> str:
        """Locks hold a hash of this, so a server without further settings must always give the same text."""
        variables = [f"{key}={value}" for key, value in (self.env | self.headers).items()]
        line = shlex.join([*variables, self.command or self.url, *self.args])
        settings = to_data(self, defaults=False)
        further = {key: settings[key] for key in ("cwd", "env_file", "oauth", "overrides") if key in settings}
        return f"{line} with {json.dumps(further, ensure_ascii=False)}" if further else line


@dataclass(frozen=True)
class ServerOverrides(Table):
    """A project's changes to an MCP server of one of its sources."""

    overrides: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By harness: other values for the server's keys, and keys of the harness's own."""


@dataclass(frozen=True)
class FittedServer(McpServer):
    """A server as one harness can start it."""

    native: dict[str, Any] = field(default_factory=dict)
    """Keys in the harness's own spelling, to be laid over the translation."""
    own_variables: Collection[str] = ()
    """The names in `${...}` that the harness fills in by itself, not from the environment."""


@dataclass(frozen=True, kw_only=True)
class McpSupport:
    """What a harness's MCP settings can say. The core makes up for the rest, or names it."""

    transports: Collection[str] = ("http",)
    keys: Mapping[str, str] = field(default_factory=dict)
    """The native key, with dots between tables, for `cwd`, `env_file`, `oauth.client_id` and so on.

    `oauth.scopes` is a list. `oauth.scope` is the same as one text.
    """
    scopes_need_client: bool = False
    """Whether it skips a server that has OAuth scopes and no client id."""
    fills_defaults: bool = True
    """Whether it understands `${NAME:-default}`."""
    fills_command: bool = True
    """Whether it fills in variables in `command` and `args`."""
    is_literal: bool = False
    """Whether `command` must be a bare name, and not even `env` has its variables filled in."""
    fills_env: bool = True
    """Whether it fills in variables in `env`. If not, it must still pass on `NAME = "${NAME}"`."""
    fills_url: bool = True
    """Whether it fills in variables in `url`."""
    checks_url_first: bool = False
    """Whether it skips a server whose `url` is not valid until its variables are filled in."""
    fills_workspace: bool = False
    """Whether it fills in `${workspaceFolder}`, `${userHome}` and the like."""
    passes_environment: bool = False
    """Whether a server gets the harness's whole environment."""
    package_root: str = ""
    """A package's folder in a server's `args`: a variable, or `.` if `cwd` is relative to the package."""
    project_file: str = ""
    """Its file of servers, if other harnesses list that in `also_reads`."""


def split_override(override: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The keys that change the server before it is translated, and those that are the harness's own."""
    common = {key: value for key, value in override.items() if key in _COMMON_KEYS}
    own = {key: value for key, value in override.items() if key not in common}
    if isinstance(own.get("oauth"), dict):
        oauth, known = own.pop("oauth"), vars(OAuth())
        if ours := {key: value for key, value in oauth.items() if key in known}:
            common["oauth"] = ours
        if theirs := {key: value for key, value in oauth.items() if key not in known}:
            own["oauth"] = theirs
    return common, own
