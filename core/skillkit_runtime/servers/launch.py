"""Starts an MCP server with what its harness cannot give it: `launch.py FILE [PROJECT]`.

FILE lies beside this script and describes the server. Its paths are relative, so that it is the same in every
clone. Nothing may be printed on stdout, which belongs to the protocol.
"""

from __future__ import annotations

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

# A default may hold further references.
_REFERENCE = re.compile(r"\$\{(?:env:)?([A-Za-z_]\w*|/)(?::-((?:\$\{[^}]*\}|[^}])*))?\}")


def main(file_name: str, given_project: str = "") -> None:
    here = Path(os.path.abspath(__file__)).parent
    server = json.loads((here / Path(file_name).name).read_text(encoding="utf-8"))
    managed = here.parent
    if server["target"] == "project":
        owner = project = managed.parent.parent
    else:
        owner, project = Path.home(), Path(given_project or _start_folder(managed.parent))
    folders = {"project": project}
    if "root" in server:
        folders["root"] = managed / server["root"]
        folders["data"] = _make_data_folder(owner / server["data"])

    environment = dict(os.environ)
    for name, folder in server["variables"].items():
        environment[name] = str(folders[folder])
    variables = {**environment, **_editor_variables(project)}
    if server["env_file"]:
        environment.update(_read_env_file(project / _filled(server["env_file"], variables)))
    for name, value in server["env"].items():
        environment[name] = _filled(value, variables)
    if server["cwd"]:
        environment["PWD"] = str(project / os.path.expanduser(_filled(server["cwd"], variables)))
        os.chdir(environment["PWD"])
    _exec([_filled(word, variables) for word in server["command"]], environment)


def _start_folder(package: Path) -> str:
    """Some harnesses start a package's server inside the package. The user's own folder is then in PWD."""
    if package.resolve() == Path.cwd().resolve() and os.path.isdir(os.environ.get("PWD", "")):
        os.chdir(os.environ["PWD"])
    return os.getcwd()


def _make_data_folder(data: Path) -> Path:
    """A fresh clone has neither the state folder nor the file that hides it from git."""
    try:
        data.mkdir(parents=True, exist_ok=True)
        ignore = data.parent.parent / ".gitignore"
        if not ignore.exists():
            ignore.write_text("*\n")
    except OSError as error:  # Most servers still work in a read-only checkout.
        print(f"skillkit: cannot make {data}: {error.strerror}", file=sys.stderr)
    return data


def _editor_variables(project: Path) -> dict[str, str]:
    return {
        "workspaceFolder": str(project),
        "workspaceRoot": str(project),
        "workspaceFolderBasename": project.name,
        "userHome": os.path.expanduser("~"),
        "pathSeparator": os.sep,
        "/": os.sep,
    }


def _filled(text: str, variables: dict[str, str]) -> str:
    return _REFERENCE.sub(lambda match: variables.get(match[1]) or _filled(match[2] or "", variables), text)


def _read_env_file(path: Path) -> dict[str, str]:
    """Such a file is seldom committed, so a clone may lack it."""
    if not path.is_file():
        print(f"skillkit: the server starts without {path}, which does not exist", file=sys.stderr)
        return {}
    values = {}
    for line in path.read_text(encoding="utf-8-sig").splitlines():
        if setting := re.match(r"\s*(?:export\s+)?(\w+)\s*=\s*(.*)", line):
            quoted = re.match(r"""(["'])(.*?)\1\s*(?:#|$)""", setting[2])
            values[setting[1]] = quoted[2] if quoted else setting[2].partition(" #")[0].strip()
    return values


def _exec(command: list[str], environment: dict[str, str]) -> None:
    program = shutil.which(command[0], path=environment.get("PATH"))
    if not program:
        sys.exit(f"skillkit: cannot start the server: {command[0]} is missing or is not executable")
    if sys.platform == "win32":  # where `exec` would end this process, and the harness would see it exit
        sys.exit(subprocess.call([program, *command[1:]], env=environment))
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and the server would inherit that.
    os.execve(program, [program, *command[1:]], environment)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except OSError as error:
        sys.exit(f"skillkit: cannot start the server: {error}")
