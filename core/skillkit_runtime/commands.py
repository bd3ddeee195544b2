"""Running the commands of gates and hooks."""

from __future__ import annotations

import json
import os
import sys

from skillkit_runtime import changes
from skillkit_runtime.call import Call
from skillkit_runtime.events import Outcome
from skillkit_runtime.index import within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skillkit_runtime.processes import Finished

MAX_SEND_BACKS = 3
_DENY = 2
_TAIL_LINES = 40
_TAIL_CHARACTERS = 4000


def run(call: Call) -> Outcome:
    if call.index["gates"]:
        changes.track(call, "gates")
    context, denials = _hooks(call)
    if call.event.kind == "stop":
        denials = _limit_send_backs(call, denials + _gates(call))
    elif call.event.kind != "before_tool":
        context, denials = context + denials, []  # there is nothing left to refuse
    return Outcome("\n\n".join(context), "\n\n".join(denials))


def _hooks(call: Call) -> tuple[list[str], list[str]]:
    event = call.event
    context, denials = [], []
    touched = call.reads + call.writes + call.removes
    for hook in call.index["hooks"]:
        if hook["event"] != event.kind or event.failed:
            continue
        if hook["paths"] and not within(hook["paths"], touched):
            continue
        payload = {
            "event": event.kind,
            "harness": call.harness,
            "session": event.session,
            "project": call.root,
            "prompt": event.prompt,
            "tool": event.tool,
            "command": event.command,
            "reads": call.reads,
            "writes": call.writes,
            "removes": call.removes,
        }
        command = hook["command"]
        if hook["script"]:
            script = os.path.join(call.managed, hook["script"])
            command = [*_interpreter(script), script, *command]
        done = _execute(command, call.root, hook["timeout"], json.dumps(payload))
        if done.exit_code == _DENY:
            denials.append(f"The hook {hook['id']} says: {_tail(done.stderr or done.stdout)}")
        elif done.exit_code:
            from skillkit_runtime import failures

            failures.record(call.state, f"hook/{hook['id']}", done.failure())
            print(f"skillkit: the hook {hook['id']} failed: {_tail(done.stderr)}", file=sys.stderr)
        elif done.stdout.strip():
            context.append(done.stdout.strip())
    return context, denials


def _interpreter(script: str) -> list[str]:
    """Windows reads no `#!` line, and a script that was committed there has no run bit elsewhere."""
    if script.endswith(".py"):
        return [sys.executable]
    if sys.platform != "win32" and os.access(script, os.X_OK):
        return []
    try:
        with open(script, encoding="utf-8", errors="replace") as file:
            first_line = file.readline()
    except OSError:
        return []  # starting it will tell why
    words = first_line[2:].split() if first_line.startswith("#!") else []
    if words and sys.platform == "win32":  # which has the programs, if at all, in other folders
        name = words[0].rpartition("/")[2]
        return [word for word in words[1:] if word != "-S"] if name == "env" else [name, *words[1:]]
    return words


def _gates(call: Call) -> list[str]:
    changed = changes.changed(call, "gates") if call.index["gates"] else []
    failures = []
    for gate in call.index["gates"]:
        if within(gate["paths"], changed):
            done = _execute(gate["command"], call.root, gate["timeout"])
            if done.exit_code:
                heading = f"The gate {gate['id']} failed (`{' '.join(gate['command'])}`)."
                failures.append(f"{heading} Fix this before you stop:\n{_tail(done.stdout + done.stderr)}")
    return failures


def _limit_send_backs(call: Call, denials: list[str]) -> list[str]:
    """The agent is sent back a few times in a row at most; then it may stop, and the count starts anew."""
    if denials and len(call.session.read("sent-back") or "") < MAX_SEND_BACKS:
        is_counted = call.session.append("sent-back", ".")
        if is_counted or not call.event.sent_back:  # with nowhere to count, once must do
            return denials
    call.session.delete("sent-back")
    changes.reset(call, "gates")
    return []


def _execute(command: list[str], cwd: str, timeout: int, stdin: str = "") -> Finished:
    from skillkit_runtime import processes

    try:
        done = processes.run(command, cwd=cwd, stdin=stdin.encode(), timeout=timeout)
    except OSError as error:
        return processes.Finished(127, False, "", f"{command[0]}: {error.strerror}")
    if done.timed_out:
        done.stderr += f"\nIt timed out after {timeout} s."
    return done


def _tail(text: str) -> str:
    return "\n".join(text.strip().split("\n")[-_TAIL_LINES:])[-_TAIL_CHARACTERS:]
