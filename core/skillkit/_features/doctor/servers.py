"""Whether the MCP servers have, on this machine, the programs and the variables that they need."""

import json
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from skillkit._base.text import first_few
from skillkit._features.doctor.subject import Subject
from skillkit._formats.schema import to_data
from skillkit._model.checkup import Finding
from skillkit._model.items import ManifestItem
from skillkit._model.mcp import REFERENCE, McpServer
from skillkit._read.dialects.plugin_layouts import PROJECT_VARIABLES, ROOT_VARIABLES
from skillkit._render.server_fitting import as_overridden
from skillkit._render.server_launch import PLUGIN_VARIABLE, PROJECT_REFERENCE, WORKSPACE_REFERENCE


def findings(subject: Subject) -> Iterator[Finding]:
    """Warnings, since a harness may be started with another environment than the doctor's."""
    for item in subject.selection.manifest_items:
        if isinstance(item.settings, McpServer):
            variants = (as_overridden(subject.context, item, plugin.name) for plugin in subject.plugins)
            found = (
                finding for server in variants if server.enabled for finding in _of(subject, item, server)
            )
            yield from dict.fromkeys(found)


def _of(subject: Subject, item: ManifestItem, server: McpServer) -> Iterator[Finding]:
    label = f"the MCP server '{item.name}'"
    if unset := _unset_variables(server):
        remedy = "Set them where the harness starts, or give a default as `${NAME:-default}`."
        yield Finding(f"{label} needs variables that are not set: {first_few(unset)}", remedy)
    if server.command and _is_missing(server, _folders(subject, item), subject.project.root):
        remedy = "Install it, put it on the PATH, or correct `command`."
        yield Finding(
            f"{label} cannot start: its command {server.command} is missing or not executable", remedy
        )


def _unset_variables(server: McpServer) -> list[str]:
    needed = (
        match["name"]
        for match in REFERENCE.finditer(json.dumps(to_data(server, defaults=False)))
        if match["default"] is None
        if not any(own.search(match[0]) for own in (PLUGIN_VARIABLE, PROJECT_REFERENCE, WORKSPACE_REFERENCE))
    )
    return sorted({name for name in needed if not os.environ.get(name)})


def _folders(subject: Subject, item: ManifestItem) -> dict[str, str]:
    """The variables that skillkit fills in by itself."""
    root = subject.project.root
    folders = dict.fromkeys(("workspaceFolder", "workspaceRoot", *PROJECT_VARIABLES), str(root))
    if item.plugin:
        folders |= dict.fromkeys(ROOT_VARIABLES, str(root / subject.context.managed / item.plugin.folder))
    return folders | {"userHome": str(Path.home()), "pathSeparator": os.sep}


def _is_missing(server: McpServer, folders: dict[str, str], root: Path) -> bool:
    """False also if a variable keeps us from telling."""
    values = {**os.environ, **folders}

    def filled(text: str) -> str:
        return REFERENCE.sub(lambda match: values.get(match["name"]) or match["default"] or match[0], text)

    command, folder, path = map(filled, (server.command, server.cwd, server.env.get("PATH", "")))
    if "${" in command + folder + path:
        return False
    if os.path.dirname(command):
        command = str(root / os.path.expanduser(folder) / os.path.expanduser(command))
    return shutil.which(command, path=path or None) is None
