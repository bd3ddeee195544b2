"""Which files a shell command reads, writes or removes, worked out without running it.

`posix`, `powershell` and `cmd` each read one language, and act on a `Scope`. They leave what is not built
into the shell to `programs`. Every branch counts as taken, and scripts in files are not followed.
"""

from __future__ import annotations

import re

from skillkit_runtime.paths import is_windows
from skillkit_runtime.shell import programs
from skillkit_runtime.shell.effects import Effects
from skillkit_runtime.shell.scope import Scope

_VERBS = ("get", "set", "add", "new", "remove", "copy", "move", "rename", "clear", "select", "push", "write")
_STATEMENT = r"(?:^|[;&|({\n])[ \t]*"
# On Windows, the first of these patterns that a command has tells its language.
_SIGNS = (
    ("posix", r"<<"),
    ("cmd", rf"%\w\w+%|>\s*nul\b|{_STATEMENT}(?:cd|del|erase|rd|rmdir|copy|move)\s+/[a-z](?:[\s/]|$)"),
    ("powershell", rf"\$env:|\$null|\]::|[\w.:*]\\[\w.*]|{_STATEMENT}(?:{'|'.join(_VERBS)}|out|tee)-[a-z]"),
    ("powershell", rf"{_STATEMENT}(?:del|erase|rd|copy|move|ren|type|gc|ac|ni|ri|mi|cpi|gci|sls)\s"),
)


def effects_of(command: str, cwd: str, *, tool: str = "", is_done: bool = False) -> Effects:
    """`tool` is the name of the tool that runs it. With `is_done`, the disk already shows what it did."""
    effects = Effects(cwd, is_done)
    programs.interpret(Scope(effects, cwd), language_of(command, cwd, tool), command)
    return effects


def language_of(command: str, cwd: str, tool: str) -> str:
    """A tool's name can be trusted only one way: on Windows, one that is called Bash may run any shell."""
    if tool.lower() in ("powershell", "pwsh"):
        return "powershell"
    if not is_windows(cwd):
        verb, _, noun = command.lstrip().partition("-")
        return "powershell" if verb.lower() in _VERBS and noun[:1].isupper() else "posix"
    unquoted = re.sub(r"""'[^']*'|"[^"]*\"""", "''", command)
    return next((name for name, sign in _SIGNS if re.search(sign, unquoted, re.IGNORECASE)), "posix")
