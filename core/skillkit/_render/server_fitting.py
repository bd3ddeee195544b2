"""Fitting the selected MCP servers to one harness: its overrides, its own keys, and the launcher."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from skillkit._base.errors import NOTHING_WRITTEN, Problem, SkillkitError
from skillkit._base.paths import CONFIG
from skillkit._base.text import deep_merge, map_text
from skillkit._formats.schema import to_data
from skillkit._model.artifacts import NOT_DELIVERED, File, Note
from skillkit._model.items import ManifestItem
from skillkit._model.mcp import REFERENCE, FittedServer, McpServer, McpSupport, split_override
from skillkit._read.dialects.plugin_layouts import DATA_VARIABLES, ROOT_VARIABLES
from skillkit._render.server_launch import (
    PLUGIN_VARIABLE,
    PROJECT_REFERENCE,
    WORKSPACE_REFERENCE,
    WORKSPACE_VARIABLES,
    launched,
    needs_launcher,
)

if TYPE_CHECKING:
    from skillkit._render.context import RenderContext

_PROMPT = re.compile(r"\$\{(?:input|config|command):[^}]*\}")
_VALID_URL = re.compile(r"\w+://(?:[^/:]+|\[.*\])(?::\d+)?(?:[/?]|$)")
_SKIPPED = "it skips this server, since the URL is not valid until its variables are filled in"


@dataclass
class Fitting:
    """One server for one harness. Without `server`, a note says why it is not delivered."""

    item: ManifestItem
    server: FittedServer | None = None
    files: list[File] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)

    def note(self, message: str) -> None:
        self.notes.append(Note(message, self.item.id))


def fit_servers(context: "RenderContext", harness: str) -> list[Fitting]:
    if harness not in context.fitted_servers:
        items = (item for item in context.selection.manifest_items if isinstance(item.settings, McpServer))
        sharing = _sharing(context, harness)
        context.fitted_servers[harness] = [_fit_shared(context, item, harness, sharing) for item in items]
    return context.fitted_servers[harness]


def unmatched_overrides(context: "RenderContext") -> Iterator[Note]:
    for name in sorted(context.config.mcp.keys() - context.selection.settings(McpServer).keys()):
        yield Note(f"{CONFIG} has overrides for the MCP server '{name}', which is not selected")


def _fit_shared(context: "RenderContext", item: ManifestItem, harness: str, sharing: list[str]) -> Fitting:
    """Harnesses that read one file get one entry: its owner's, with the native keys of them all."""
    owner, *readers = sharing
    fitting = _fit(context, item, owner)
    for reader in readers:
        theirs = _fit(context, item, reader)
        is_same = as_overridden(context, item, reader) == as_overridden(context, item, owner)
        if fitting.server and theirs.server and is_same:
            native = deep_merge(theirs.server.native, fitting.server.native)
            fitting.server = replace(fitting.server, native=native)
        if reader == harness and fitting.server and is_same:
            fitting.notes = theirs.notes
            if _is_skipped(fitting.server.url, context.plugins[reader].harness.mcp):
                fitting.notes = [Note(_SKIPPED, item.id)]
        elif reader == harness:
            title = context.plugins[owner].harness.title
            fitting.notes = []
            fitting.note(f"gets what {title} gets, since both read one file")
    return fitting


def _sharing(context: "RenderContext", harness: str) -> list[str]:
    """The harness whose file of servers this one reads, and then all the others that read it."""
    for owner, plugin in context.plugins.items():
        path = plugin.harness.mcp.project_file
        readers = [name for name, other in context.plugins.items() if path in other.harness.also_reads]
        if context.target == "project" and path and harness in (owner, *readers):
            return [owner, *readers]
    return [harness]


def _overrides(context: "RenderContext", item: ManifestItem, harness: str) -> dict[str, Any]:
    """The source's, and over them the project's."""
    assert isinstance(item.settings, McpServer)
    ours = item.settings.overrides.get(harness, {})
    if item.name not in context.config.mcp:
        return ours
    override = deep_merge(ours, context.config.mcp[item.name].overrides.get(harness, {}))
    if mistake := next(replace(item.settings, overrides={harness: override}).mistakes(), None):
        raise SkillkitError(
            Problem(f"the MCP server '{item.name}' {mistake}", CONFIG), remedy=NOTHING_WRITTEN
        )
    return override


def as_overridden(context: "RenderContext", item: ManifestItem, harness: str) -> McpServer:
    assert isinstance(item.settings, McpServer)
    return item.settings.changed_by(_overrides(context, item, harness))


def _fit(context: "RenderContext", item: ManifestItem, harness: str) -> Fitting:
    support = context.plugins[harness].harness.mcp
    fitting = Fitting(item)
    server = as_overridden(context, item, harness)
    changes, own_keys = split_override(_overrides(context, item, harness))
    uses_launcher = needs_launcher(item, server, support)
    if obstacle := _obstacle(context, server, support, uses_launcher):
        fitting.note(f"{NOT_DELIVERED}: {obstacle}")
        return fitting

    if uses_launcher:
        file_name = f"{item.name}.{harness}.json" if changes else f"{item.name}.json"
        fitted, fitting.files = launched(context, item, server, support, file_name)
        if support.is_literal:
            fitting.note("a launcher starts it, with only the variables that the client passes on")
    else:
        fitted = _natively(fitting, server, support)
    native = deep_merge(fitted.native, _with_plugin_folders(context, fitting, own_keys))
    fitting.server = replace(fitted, native=native)

    for key in _lost_keys(item, own_keys):
        fitting.note(f"`{key}` has no equivalent")
    for reference in _unfilled(item, server, support):
        fitting.note(f"{reference} is not filled in")
    return fitting


def _obstacle(context: "RenderContext", server: McpServer, support: McpSupport, uses_launcher: bool) -> str:
    if not server.enabled:
        return "its overrides switch it off"
    if server.url and server.transport not in support.transports:
        return f"the transport `{server.transport}` is not supported"
    if uses_launcher and context.package and not support.package_root:
        return "it needs a launcher, which a package for this harness cannot start"
    return ""


def _natively(fitting: Fitting, server: McpServer, support: McpSupport) -> FittedServer:
    """The server with each further setting under the harness's key for it."""
    settings: dict[str, Any] = {"cwd": server.cwd, "env_file": server.env_file}
    settings |= {f"oauth.{key}": value for key, value in to_data(server.oauth).items()}
    if support.scopes_need_client and server.oauth.scopes and not server.oauth.client_id:
        fitting.note("`oauth.scopes` is left out, since it needs a `client_id`")
        settings["oauth.scopes"] = []
    if "oauth.scope" in support.keys:
        settings["oauth.scope"] = " ".join(settings.pop("oauth.scopes"))
    native: dict[str, Any] = {}
    for key, value in settings.items():
        if value and key in support.keys:
            native = deep_merge(native, _nested(support.keys[key], value))
        elif value:
            fitting.note(f"`{key}` has no equivalent")
    fitted = FittedServer(
        **vars(server), native=native, own_variables=WORKSPACE_VARIABLES if support.fills_workspace else ()
    )
    # A published server must work for a user who has set nothing.
    lacks_defaults = fitting.item.plugin and not support.fills_defaults
    if lacks_defaults or not support.fills_url or _is_skipped(server.url, support):
        fitted = replace(fitted, url=_with_defaults(fitting, server.url))
    if _is_skipped(fitted.url, support):
        fitting.note(_SKIPPED)
    return fitted


def _is_skipped(url: str, support: McpSupport) -> bool:
    return support.checks_url_first and bool(REFERENCE.search(url)) and not _VALID_URL.match(url)


def _nested(path: str, value: Any) -> dict[str, Any]:
    key, _, rest = path.partition(".")
    return {key: _nested(rest, value) if rest else value}


def _with_defaults(fitting: Fitting, url: str) -> str:
    for match in REFERENCE.finditer(url):
        if match["default"] is not None:
            fitting.note(f"its URL holds the default of ${match['name']}, and does not follow the variable")
            url = url.replace(match[0], match["default"])
    return url


def _with_plugin_folders(context: "RenderContext", fitting: Fitting, keys: Mapping[str, Any]) -> Any:
    """A harness's own key, such as a helper command, never reaches the launcher. So it gets plain paths."""
    plugin = fitting.item.plugin
    naming = [key for key, value in keys.items() if PLUGIN_VARIABLE.search(json.dumps(value))]
    if not (plugin and naming):
        return keys
    root, data = context.plugin_root(plugin), context.plugin_data(plugin)
    if context.target == "project":
        for key in naming:
            fitting.note(f"`{key}` finds the plugin's files only from the project's root")
    elif context.package:
        (harness,) = context.plugins.values()
        root = f"{harness.harness.mcp.package_root or '.'}/{context.in_package(root)}"
        data = f"${{HOME}}/{data}"
    else:
        root, data = f"${{HOME}}/{root}", f"${{HOME}}/{data}"
    folders = dict.fromkeys(ROOT_VARIABLES, root) | dict.fromkeys(DATA_VARIABLES, data)
    return map_text(
        keys, lambda text: REFERENCE.sub(lambda match: folders.get(match["name"], match[0]), text)
    )


def _lost_keys(item: ManifestItem, own_keys: Mapping[str, Any]) -> Iterator[str]:
    """The keys that only the harness which it was written for knows, unless this one has them too."""
    assert isinstance(item.settings, McpServer)
    _, native_keys = split_override(item.settings.overrides.get(item.dialect, {}))
    for key, value in native_keys.items():
        if key in own_keys:
            continue
        if isinstance(value, dict):  # such as the part of `oauth` that is not translated
            yield from (f"{key}.{inner}" for inner in value)
        else:
            yield key


def _unfilled(item: ManifestItem, server: McpServer, support: McpSupport) -> list[str]:
    """What only an editor can ask for, and the folders that a remote server names, which has no launcher."""
    remote = "\n".join([server.url, *server.headers.values()])
    found = _PROMPT.findall("\n".join([remote, server.command, *server.args, *server.env.values()]))
    if not support.fills_workspace:
        found += WORKSPACE_REFERENCE.findall(remote)
    for match in REFERENCE.finditer(remote):
        if PROJECT_REFERENCE.match(match[0]) or (item.plugin and PLUGIN_VARIABLE.fullmatch(match["name"])):
            found.append(match[0])
    return list(dict.fromkeys(found))
