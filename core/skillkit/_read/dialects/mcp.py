"""A JSON file of MCP servers, in any harness's spelling."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from skillkit._base.errors import Unreadable
from skillkit._base.text import deep_merge
from skillkit._formats.schema import convert, to_data
from skillkit._model.mcp import McpServer, split_override

_PLUGIN_ROOT = "${PLUGIN_ROOT}"
_TRANSPORTS = {"stdio": "", "local": "", "remote": "http", "streamablehttp": "http", "websocket": "ws"}
_LOCAL_SPELLINGS = {
    "command": ("command",),
    "args": ("args",),
    "env": ("env", "environment"),
    "cwd": ("cwd",),
    "env_file": ("envFile", "env_file"),
}
_REMOTE_SPELLINGS = {"url": ("url", "httpUrl", "serverUrl"), "headers": ("headers", "http_headers")}
_OAUTH_SPELLINGS = {
    "client_id": ("oauth.clientId", "oauth.client_id", "auth.CLIENT_ID", "oauthClientId"),
    "client_secret": ("oauth.clientSecret", "oauth.client_secret", "auth.CLIENT_SECRET"),
    "scopes": ("oauth.scopes", "oauth.scope", "auth.scopes", "oauthScopes", "scopes"),
    "callback_port": ("oauth.callbackPort", "oauth.callback_port", "auth.redirectPort"),
    "callback_url": ("oauth.callbackUrl", "oauth.callback_url", "oauth.redirectUri"),
    "metadata_url": ("oauth.authServerMetadataUrl",),
}
_BARE_VARIABLE = re.compile(r"\$([A-Z_][A-Z0-9_]*)\b")


def read_servers(
    data: Any,
    dialect: str,
    *,
    runs_in_root: bool = False,
    in_plugin: bool = False,
    leave_out: Callable[[str], None] | None = None,
) -> Iterator[tuple[str, McpServer]]:
    """Each server with its name. Keys that we do not know become its overrides for `dialect`.

    With `runs_in_root`, one without a `cwd` starts in its plugin's folder. With `in_plugin`, relative paths
    start there. `leave_out` is told of each entry that cannot be read; without it, the first one raises.
    """
    for name, fields in _entries(data).items():
        try:
            server = _server(fields, dialect)
        except Unreadable as error:
            cause = f"the MCP server '{name}' {error}"
            if not leave_out:
                raise Unreadable(cause) from None
            leave_out(cause)
        else:
            yield name, _in_plugin(server, runs_in_root) if in_plugin or runs_in_root else server


def with_variant(server: McpServer, dialect: str, variant: McpServer) -> McpServer:
    """`server`, with overrides that give one harness the `variant` that was written for it."""
    changes, _ = split_override(to_data(variant, defaults=False))
    if bool(server.url) == bool(variant.url):
        changes = _differences(split_override(to_data(server))[0], split_override(to_data(variant))[0])
    override = deep_merge(changes, variant.overrides.get(dialect, {}))
    return (
        replace(server, overrides=deep_merge(server.overrides, {dialect: override})) if override else server
    )


def _differences(ours: dict[str, Any], theirs: dict[str, Any]) -> dict[str, Any]:
    """What turns `ours` into `theirs` as an override, in which `false` takes an entry out of a table."""
    changes: dict[str, Any] = {key: False for key in ours if key not in theirs}
    for key, value in theirs.items():
        if value != ours.get(key):
            changes[key] = _differences(ours[key], value) if isinstance(value, dict) else value
    return changes


def _entries(data: Any) -> dict[str, Any]:
    if isinstance(data, dict):
        wrapper = next((key for key in ("mcpServers", "servers", "mcp_servers") if key in data), None)
        servers = data[wrapper] if wrapper else data
        if servers is None or servers == []:
            return {}
        if isinstance(servers, dict):
            return {name: fields for name, fields in servers.items() if not name.startswith(("$", "//"))}
    raise Unreadable("must hold `mcpServers`, a table of servers")


def _server(fields: Any, dialect: str) -> McpServer:
    if not isinstance(fields, dict):
        raise Unreadable("must be a table")
    # Each key is taken out as it is understood, so that the unknown ones remain.
    rest = json.loads(json.dumps(fields, default=str), object_hook=_without_nulls)
    transport = _transport(_take(rest, "type", "transport"))
    is_remote = any(rest.get(key) for key in _REMOTE_SPELLINGS["url"])
    if is_remote and rest.get("command"):
        if transport is None:
            raise Unreadable("needs either `command` or `url`")
        is_remote = bool(transport)
    if dialect == "qwen" and is_remote and not (transport or rest.get("httpUrl")):
        transport = "sse"
    settings = _remote(rest, transport or "http") if is_remote else _local(rest)
    settings["enabled"] = _take(rest, "enabled") is not False and _take(rest, "disabled") is not True
    if dialect in ("copilot", "gemini", "qwen"):
        settings = _variables_in_braces(settings)
    overrides = _take(rest, "overrides") or {}
    # What is left of a common key belongs to the other kind of server, and no harness uses it.
    _, unknown = split_override(rest)
    if unknown and isinstance(overrides, dict):
        overrides = deep_merge({dialect: unknown}, overrides)
    try:
        server = convert({**settings, "overrides": overrides}, McpServer)
    except Unreadable as error:
        raise Unreadable(f"has a mistake in {error}") from None
    if server.enabled and (mistake := next(server.mistakes(), None)):
        raise Unreadable(mistake)
    return server


def _without_nulls(table: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in table.items() if value is not None}


def _take(fields: dict[str, Any], *spellings: str) -> Any:
    """Remove and return the value under the first of these keys that exists. A dot leads into a table."""
    for spelling in spellings:
        outer, _, key = spelling.rpartition(".")
        table = fields.get(outer) if outer else fields
        if isinstance(table, dict) and key in table:
            value = table.pop(key)
            if outer and not table:
                del fields[outer]
            return value
    return None


def _take_all(fields: dict[str, Any], spellings: dict[str, tuple[str, ...]]) -> dict[str, Any]:
    return _without_nulls({key: _take(fields, *names) for key, names in spellings.items()})


def _transport(written: Any) -> str | None:
    """Empty for stdio, and None if the entry does not say."""
    if written is None:
        return None
    name = re.sub(r"[-_ ]", "", str(written).lower())
    transport = _TRANSPORTS.get(name, name)
    if transport not in ("", "http", "sse", "ws"):
        raise Unreadable(f"has the unknown type '{written}'")
    return transport


def _local(fields: dict[str, Any]) -> dict[str, Any]:
    settings = _take_all(fields, _LOCAL_SPELLINGS)
    command, arguments = settings.get("command"), settings.get("args", [])
    if isinstance(command, list) and command and isinstance(arguments, list):
        settings |= {"command": command[0], "args": [*command[1:], *arguments]}
    return _numbers_as_text(settings)


def _remote(fields: dict[str, Any], transport: str) -> dict[str, Any]:
    settings = _numbers_as_text(_take_all(fields, _REMOTE_SPELLINGS))
    headers = settings.setdefault("headers", {})
    if isinstance(headers, dict):
        if variable := _take(fields, "bearer_token_env_var"):
            headers["Authorization"] = f"Bearer ${{{variable}}}"
        if isinstance(fields.get("env_http_headers"), dict):
            headers |= {header: f"${{{name}}}" for header, name in fields.pop("env_http_headers").items()}
    oauth = _take_all(fields, _OAUTH_SPELLINGS)
    if isinstance(oauth.get("scopes"), str):
        oauth["scopes"] = oauth["scopes"].split()
    if re.fullmatch(r"\d{1,5}(?:\.0)?", str(oauth.get("callback_port"))):
        oauth["callback_port"] = int(float(oauth["callback_port"]))
    return {**settings, "transport": transport, "oauth": oauth}


def _numbers_as_text(settings: dict[str, Any]) -> dict[str, Any]:
    """People write a port or a switch without quotes."""

    def text(value: Any) -> Any:
        return json.dumps(value) if isinstance(value, int | float) else value

    for key, value in settings.items():
        if isinstance(value, list):
            settings[key] = [text(entry) for entry in value]
        elif isinstance(value, dict):
            settings[key] = {name: text(entry) for name, entry in value.items()}
    return settings


def _variables_in_braces(settings: dict[str, Any]) -> dict[str, Any]:
    """Some fill in `$NAME` too. An argument with spaces may be a script, whose shell will do that."""

    def braced(value: Any) -> Any:
        return _BARE_VARIABLE.sub(r"${\1}", value) if isinstance(value, str) else value

    for key, value in settings.items():
        if isinstance(value, list):
            settings[key] = [entry if " " in str(entry) else braced(entry) for entry in value]
        elif isinstance(value, dict):
            settings[key] = {name: braced(entry) for name, entry in value.items()}
        else:
            settings[key] = braced(value)
    return settings


def _in_plugin(server: McpServer, runs_in_root: bool) -> McpServer:
    if not server.command:
        return server
    command = _from_root(server.command) if server.command.startswith("./") else server.command
    cwd = server.cwd or ("." if runs_in_root else "")
    if cwd and not re.match(r"[$~/\\]|[A-Za-z]:", cwd):
        cwd = _from_root(cwd)
    return replace(server, command=command, cwd=cwd)


def _from_root(path: str) -> str:
    return _PLUGIN_ROOT if path in (".", "./") else f"{_PLUGIN_ROOT}/{path.removeprefix('./')}"
