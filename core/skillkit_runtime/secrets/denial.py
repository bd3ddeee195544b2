"""Refusing to show a secret file, and to write a placeholder where a value belongs."""

from __future__ import annotations

import json
import os
import re

from skillkit_runtime.call import Call
from skillkit_runtime.paths import inside
from skillkit_runtime.secrets.finding import is_secret
from skillkit_runtime.secrets.project import Secrets, values_in
from skillkit_runtime.secrets.values import PLACEHOLDER

# These hand a file to a program. If that prints a value, the value is hidden.
_LOADS_A_FILE = r"(?:^|[\s;&|(])(?:source|\.)\s|[$<]\(|`"
# These write no file and run nothing, so a placeholder in their input does no harm.
_SAFE_TOOLS = (
    "Agent",
    "Task",
    "TodoWrite",
    "TaskCreate",
    "TaskUpdate",
    "AskUserQuestion",
    "Grep",
    "Skill",
)
_MOST_KEYS = 60


def denial(call: Call) -> str:
    secrets = Secrets(call.managed, call.state, call.cwd)
    return _read_denial(call, secrets) or _placeholder_denial(call, secrets)


def _read_denial(call: Call, secrets: Secrets) -> str:
    files = {path: call.file(path) for path in call.reads if path not in call.writes}
    if secrets.settings["in_home"]:
        in_home = ((inside(os.path.expanduser("~"), path), path) for path in call.opened)
        files |= {f"~/{name}": path for name, path in in_home if name}
    for name, path in files.items():
        if is_secret(secrets.settings, name, call.ignore_case) and os.path.isfile(path):
            return "" if re.search(_LOADS_A_FILE, call.event.command) else _message(name, path, secrets)
    return ""


def _message(name: str, path: str, secrets: Secrets) -> str:
    keys = [key for key in dict.fromkeys(key for key, _ in values_in(path)) if key != os.path.basename(path)]
    more = f" and {len(keys) - _MOST_KEYS} more" if len(keys) > _MOST_KEYS else ""
    # A misread line could make a value look like a key.
    held = secrets.values().hide(f" Its keys are {', '.join(keys[:_MOST_KEYS])}{more}.") if keys else ""
    return (
        f"{name} holds secrets, so it is not shown.{held} You need no value in order to go on: refer to one "
        "by its key, and run the project's programs as usual, since they can read the file. "
        "To change a value, ask the user."
    )


def _placeholder_denial(call: Call, secrets: Secrets) -> str:
    event = call.event
    if (event.standard_tool or event.tool) in _SAFE_TOOLS:
        return ""
    text = event.patch or event.command or json.dumps(event.arguments, ensure_ascii=False)
    if PLACEHOLDER.partition("{")[0] not in text:
        return ""
    if found := secrets.values().placeholders_in(text):
        return (
            f"{found[0]} stands for a hidden secret, and is not its value, so this call would break what it "
            "touches. Change only the text around it, or refer to the secret by name."
        )
    return ""
