"""Starting a server through the runtime's launcher, for what a harness's own settings cannot say."""

import re
from importlib import resources
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from skillkit._formats.writing import json_text
from skillkit._model.artifacts import File
from skillkit._model.items import ManifestItem
from skillkit._model.mcp import REFERENCE, FittedServer, McpServer, McpSupport
from skillkit._read.dialects.plugin_layouts import DATA_VARIABLES, PROJECT_VARIABLES, ROOT_VARIABLES

if TYPE_CHECKING:
    from skillkit._render.context import RenderContext

WORKSPACE_VARIABLES = ("workspaceFolder", "workspaceFolderBasename", "userHome", "pathSeparator")
WORKSPACE_REFERENCE = re.compile(rf"\$\{{(?:{'|'.join(WORKSPACE_VARIABLES)}|workspaceRoot|/)\}}")
PLUGIN_VARIABLE = re.compile(rf"\b(?:{'|'.join((*ROOT_VARIABLES, *DATA_VARIABLES))})\b")
PROJECT_REFERENCE = re.compile(rf"\$\{{?(?:{'|'.join(PROJECT_VARIABLES)})\b")
_WORKSPACE = "${workspaceFolder}"
_SCRIPT = "launch.py"
# These one-liners find the launcher without an absolute path. They hold nothing that a harness would expand.
_RUN = "runpy.run_path(str(file.with_name('launch.py')), run_name='__main__')"
_FROM_HOME = f"import pathlib, runpy, sys; file = pathlib.Path.home() / sys.argv[1]; {_RUN}"
_FROM_ANY_SUBFOLDER = (
    "import pathlib, runpy, sys; here = pathlib.Path.cwd(); "
    "files = (folder / sys.argv[1] for folder in (here, *here.parents)); "
    f"file = next(filter(pathlib.Path.exists, files)); {_RUN}"
)


def needs_launcher(item: ManifestItem, server: McpServer, support: McpSupport) -> bool:
    if not server.command:
        return False
    words = "\n".join([server.command, *server.args])
    text = "\n".join([words, *server.env.values(), server.cwd, server.env_file])
    if (item.plugin and PLUGIN_VARIABLE.search(text)) or PROJECT_REFERENCE.search(text):
        return True
    if WORKSPACE_REFERENCE.search(text) and not support.fills_workspace:
        return True
    if server.env_file and "env_file" not in support.keys:
        return True
    # A harness takes a relative `cwd` from where it was started, and may not fill in variables there.
    is_plain_path = PurePosixPath(server.cwd).is_absolute() and "$" not in server.cwd
    if server.cwd and not (is_plain_path and "cwd" in support.keys):
        return True
    if support.is_literal and (REFERENCE.search(text) or re.search(r"[\s/\\]", server.command)):
        return True
    if REFERENCE.search(words) and not support.fills_command:
        return True
    derived = [value for name, value in server.env.items() if value != f"${{{name}}}"]
    if any(map(REFERENCE.search, derived)) and not support.fills_env:
        return True
    return not support.fills_defaults and any(match["default"] for match in REFERENCE.finditer(text))


def launched(
    context: "RenderContext", item: ManifestItem, server: McpServer, support: McpSupport, file_name: str
) -> tuple[FittedServer, list[File]]:
    """The entry that starts the launcher, and the files that it needs."""
    folder = f"{context.managed}/servers"
    script = resources.files("skillkit_runtime.servers").joinpath(_SCRIPT).read_bytes()
    files = [
        File(f"{folder}/{_SCRIPT}", script),
        File(f"{folder}/{file_name}", json_text(_description(context, item, server))),
    ]
    is_in_package = bool(context.package) and support.package_root == "."
    needed = set() if support.passes_environment else variables_used(server)
    if is_in_package:
        needed.add("PWD")
    python, *options = context.config.server_python
    entry = FittedServer(
        command=python,
        args=(*options, "-I", "-S", *_arguments(context, support, folder, file_name)),
        env={name: f"${{{name}}}" for name in sorted(needed)},
        native={support.keys["cwd"]: "."} if is_in_package else {},
        own_variables=[match["name"] for match in REFERENCE.finditer(_WORKSPACE + support.package_root)],
    )
    return entry, files


def _arguments(context: "RenderContext", support: McpSupport, folder: str, file_name: str) -> list[str]:
    project = [_WORKSPACE] if support.fills_workspace else []
    if context.package:
        return [f"{support.package_root}/{context.in_package(folder)}/{_SCRIPT}", file_name, *project]
    if context.target == "user":
        return ["-c", _FROM_HOME, f"{folder}/{file_name}", *project]
    if support.fills_workspace:
        return [f"{_WORKSPACE}/{folder}/{_SCRIPT}", file_name]
    return ["-c", _FROM_ANY_SUBFOLDER, f"{folder}/{file_name}"]


def _description(context: "RenderContext", item: ManifestItem, server: McpServer) -> dict[str, object]:
    """What the launcher reads. `variables` says which folder each of them stands for."""
    variables = dict.fromkeys(PROJECT_VARIABLES, "project")
    folders = {}
    if item.plugin:
        variables |= dict.fromkeys(ROOT_VARIABLES, "root") | dict.fromkeys(DATA_VARIABLES, "data")
        folders = {"root": item.plugin.folder, "data": context.plugin_data(item.plugin)}
    return {
        "command": [server.command, *server.args],
        "env": server.env,
        "cwd": server.cwd,
        "env_file": server.env_file,
        "target": context.target,
        "variables": variables,
        **folders,
    }


def variables_used(server: McpServer) -> set[str]:
    """Those that must come from the user's environment, also where one stands in another's default."""
    text = "\n".join([server.command, *server.args, *server.env.values(), server.cwd, server.env_file])
    names = set(re.findall(r"\$\{(?:env:)?([A-Za-z_]\w*)(?=\}|:-)", WORKSPACE_REFERENCE.sub("", text)))
    return names - {*ROOT_VARIABLES, *DATA_VARIABLES, *PROJECT_VARIABLES}
