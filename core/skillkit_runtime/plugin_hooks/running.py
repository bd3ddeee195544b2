"""Starting a plugin's hook, in the folder and with the variables that it would have natively."""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
from contextlib import suppress

from skillkit_runtime import Json, failures, processes, runs
from skillkit_runtime.call import Call
from skillkit_runtime.plugin_hooks import BLOCKING_EXIT_CODE
from skillkit_runtime.plugin_hooks.names import Names
from skillkit_runtime.processes import Finished
from skillkit_runtime.withholding import hidden

_NOT_FOUND = 127


def run_hook(call: Call, hook: Json, payload: Json, *, is_native: bool = False) -> Finished:
    """The harness itself limits a native hook's time, and knows whether to wait for it."""
    root = os.path.normpath(os.path.join(call.managed, hook["root"]))
    env = _environment(call, hook, root)
    command = hook["windows_command"] if sys.platform == "win32" else hook["command"]
    if not command:
        return Finished(0, False, "", "")
    if not hook["uses_shell"]:
        command = [_expanded(word, env) for word in command]
    cwd = os.path.join(root, _expanded(hook["cwd"], env)) if hook["cwd"] else call.cwd
    stdin = json.dumps(payload).encode()
    try:
        if hook["is_async"] and not is_native:
            nowhere = subprocess.DEVNULL
            processes.start(command, cwd=cwd, env=env, stdin=stdin, stdout=nowhere, stderr=nowhere)
            return Finished(0, False, "", "")
        timeout = None if is_native else hook["timeout"]
        done = processes.run(command, cwd=cwd, env=env, stdin=stdin, timeout=timeout, own_group=not is_native)
    except OSError as error:
        done = Finished(_NOT_FOUND, False, "", f"{command[0]}: {error.strerror}")
    done.stdout, done.stderr = hidden([done.stdout, done.stderr], call.managed, call.state, call.cwd)
    runs.record(call.state, f"hook/{hook['id']}", done)
    if done.exit_code not in (0, BLOCKING_EXIT_CODE):
        _note_failure(call, hook, done)
    names = Names(call)
    done.stdout, done.stderr = names.as_installed(done.stdout), names.as_installed(done.stderr)
    return done


def _note_failure(call: Call, hook: Json, done: Finished) -> None:
    failures.record(call.state, f"hook/{hook['id']}", done.failure())
    if "marshal data" in done.stderr or "EOF read where" in done.stderr:  # a .pyc that a full disk has cut
        import shutil

        shutil.rmtree(os.path.join(call.state, "bytecode"), ignore_errors=True)


def _environment(call: Call, hook: Json, root: str) -> dict[str, str]:
    home = os.path.expanduser("~") if call.index["scope"] == "package" else call.install_root
    data = os.path.normpath(os.path.join(home, hook["data"]))
    with suppress(OSError):  # Most hooks still work in a read-only checkout.
        os.makedirs(data, exist_ok=True)
    places = {"root": root, "data": data, "project": call.root}
    env = {
        # Or Python would leave its bytecode among the installed files.
        "PYTHONPYCACHEPREFIX": os.path.join(call.state, "bytecode"),
        **dict.fromkeys(hook["output_variables"], os.devnull),
        **os.environ,
        **{name: places[place].replace(os.sep, "/") for name, place in hook["variables"].items()},
    }
    return env | {name: _expanded(value, env) for name, value in hook["env"].items()}


def _expanded(text: str, env: dict[str, str]) -> str:
    def value(match: re.Match[str]) -> str:
        return env.get(match[1], match[0]) if match[2] is None else env.get(match[1]) or match[2]

    return re.sub(r"\$\{(\w+)(?::-([^}]*))?\}", value, text)
