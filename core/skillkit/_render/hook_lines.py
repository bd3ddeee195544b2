"""The command lines with which a harness starts a script of the runtime.

`root_variable` holds the folder of the project or the package, and `script` is relative to that. Without
the variable, a line looks upwards from the working directory. A missing Python or script blocks nothing.
"""

import shlex

from skillkit._render.context import Target


def engine_line(target: Target, root_variable: str, script: str, words: str) -> str:
    """For a POSIX shell. It always succeeds."""
    if target != "project":
        return f'python3 -I -S "{_root(target, root_variable)}/{script}" {words} || true'
    line = f'{_search(root_variable, script)}; [ -n "$d" ] && python3 -I -S "$d/{script}" {words} || true'
    return line if root_variable else f"sh -c {shlex.quote(line)}"  # the user's shell may be fish


def passing_line(target: Target, root_variable: str, script: str, words: str) -> str:
    """For a POSIX shell. It passes on the script's exit code."""
    find = _search(root_variable, script) if target == "project" else f'd="{_root(target, root_variable)}"'
    check = f'[ -f "$d/{script}" ] && command -v python3 >/dev/null || exit 0'
    line = f'{find}; {check}; exec python3 -I -S "$d/{script}" {words}'
    return f"sh -c {shlex.quote(line)}"


def engine_powershell_line(target: Target, root_variable: str, script: str, words: str) -> str:
    root = _powershell_root(target, root_variable)
    return f'try {{ python -I -S "{root}/{script}" {words} }} catch {{}}; exit 0'


def passing_powershell_line(target: Target, root_variable: str, script: str, words: str) -> str:
    path = f'"{_powershell_root(target, root_variable)}/{script}"'
    run = f"python -I -S {path} {words}; exit $LASTEXITCODE"
    return f"try {{ if (Test-Path -LiteralPath {path}) {{ {run} }} }} catch {{}}; exit 0"


def _search(root_variable: str, script: str) -> str:
    """Sets `d` to the nearest folder that holds `script`, or to nothing."""
    start = f"${{{root_variable}:-$PWD}}" if root_variable else "$PWD"
    return f'd="{start}"; until [ -f "$d/{script}" ] || [ -z "$d" ]; do d=${{d%/*}}; done'


def _root(target: Target, root_variable: str) -> str:
    return "$HOME" if target == "user" else f"${{{root_variable}}}"


def _powershell_root(target: Target, root_variable: str) -> str:
    return "$HOME" if target == "user" else f"$env:{root_variable}"
