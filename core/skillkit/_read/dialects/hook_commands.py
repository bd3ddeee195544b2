"""How each harness starts a plugin's command hook: the program, the folder, the variables and the time."""

import math
import re
from typing import Any

from skillkit._model.plugin_hook import PluginHook
from skillkit._read.dialects.plugin_layouts import DATA_VARIABLES, PROJECT_VARIABLES, ROOT_VARIABLES

COMMAND_KEYS = ("command", "commandWindows", "args", "shell", "bash", "powershell", "cwd", "env")
"""The keys of a handler that say what to start. The runtime does that, so the harness does not get them."""

_PLACES = {
    **dict.fromkeys(ROOT_VARIABLES, "root"),
    **dict.fromkeys(DATA_VARIABLES, "data"),
    **dict.fromkeys(PROJECT_VARIABLES, "project"),
}
# A script may tell the harness by the variables that are set, so it gets only those of its own.
_PREFIXES = {
    "codex": ("CLAUDE_", "PLUGIN_"),
    "copilot": ("CLAUDE_", "PLUGIN_", "COPILOT_"),
    "cursor": ("CLAUDE_", "CURSOR_"),
}
_START_IN_ROOT = ("copilot", "cursor")
_DEFAULT_SECONDS = 600
_POWERSHELL = ("powershell", "-NoProfile", "-Command")
_VARIABLE = rf"\$\{{(?:{'|'.join(_PLACES)})\}}"


def start_settings(hook: PluginHook, dialect: str) -> dict[str, Any]:
    """The fields of a hook's row in the runtime's index that say how to start it."""
    handler = hook.handler
    prefixes, line = _PREFIXES.get(dialect, ("CLAUDE_",)), hook.command_line()
    command, windows_command = _commands(handler, "sh" if dialect == "claude" else "bash")
    return {
        "command": command,
        "windows_command": windows_command,
        "uses_shell": "args" not in handler,
        "cwd": handler.get("cwd") or ("." if dialect in _START_IN_ROOT else ""),
        "env": handler.get("env", {}),
        "variables": {
            name: place
            for name, place in _PLACES.items()
            if name.startswith(prefixes) or re.search(rf"\b{name}\b", line)
        },
        "output_variables": ["CLAUDE_ENV_FILE"] if hook.event == "SessionStart" else [],
        "timeout": math.ceil(_seconds(handler, dialect) or _DEFAULT_SECONDS),
        "is_async": bool(handler.get("async") or handler.get("asyncRewake")),
        "if": handler.get("if", ""),
    }


def _seconds(handler: dict[str, Any], dialect: str) -> float:
    timeout: float = handler.get("timeout") or handler.get("timeoutSec") or 0
    is_in_milliseconds = dialect == "gemini" or (dialect == "qwen" and timeout >= 1000)
    return timeout / 1000 if is_in_milliseconds else timeout


def _commands(handler: dict[str, Any], shell: str) -> tuple[list[str], list[str]]:
    """The program and its arguments, on POSIX and on Windows. Empty where the hook has nothing to run."""
    if "args" in handler:
        words = [handler["command"], *handler["args"]]
        return words, words
    if handler.get("shell") == "powershell":
        line = _for_powershell(handler["command"])
        return ["pwsh", *_POWERSHELL[1:], line], [*_POWERSHELL, line]
    script = handler.get("bash") or handler.get("command")
    posix = [handler.get("shell") or shell, "-c", _for_posix_shell(script)] if script else []
    if script := handler.get("powershell") or handler.get("commandWindows"):
        return posix, [*_POWERSHELL, _for_powershell(script)]
    return posix, posix


def _for_posix_shell(script: str) -> str:
    """A harness fills variables in as text, in any quotes. We let the shell do it: a path stays a word."""

    def respelled(match: re.Match[str]) -> str:
        text = match[0]
        if text.startswith("'"):
            return re.sub(_VARIABLE, r"""'"\g<0>"'""", text)
        return f'"{text}"' if text.startswith("$") else text

    return re.sub(rf"""\\.|"(?:\\.|[^"\\])*"|'[^']*'|{_VARIABLE}""", respelled, script, flags=re.DOTALL)


def _for_powershell(script: str) -> str:
    return re.sub(_VARIABLE, lambda match: f"${{env:{match[0][2:]}", script)
