"""Running the commands of gates and hooks."""

from __future__ import annotations

import json
import os
import sys

from skillkit_runtime import changes
from skillkit_runtime.call import Call
from skillkit_runtime.events import Outcome
from skillkit_runtime.index import within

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
        if hook["paths"] and not within(hook["paths"], touched, call.ignore_case):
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
            command = [os.path.join(call.managed, hook["script"]), *command]
            if hook["script"].endswith(".py"):
                command.insert(0, sys.executable)
        status, output, errors = _execute(command, call.root, hook["timeout"], json.dumps(payload))
        if status == _DENY:
            denials.append(f"The hook {hook['id']} says: {_tail(errors or output)}")
        elif status:
            print(f"skillkit: the hook {hook['id']} failed: {_tail(errors)}", file=sys.stderr)
        elif output.strip():
            context.append(output.strip())
    return context, denials


def _gates(call: Call) -> list[str]:
    changed = changes.changed(call, "gates") if call.index["gates"] else []
    failures = []
    for gate in call.index["gates"]:
        if within(gate["paths"], changed, call.ignore_case):
            status, output, errors = _execute(gate["command"], call.root, gate["timeout"])
            if status:
                heading = f"The gate {gate['id']} failed (`{' '.join(gate['command'])}`)."
                failures.append(f"{heading} Fix this before you stop:\n{_tail(output + errors)}")
    return failures


def _limit_send_backs(call: Call, denials: list[str]) -> list[str]:
    """The agent is sent back a few times in a row at most; then it may stop, and the count starts anew."""
    if denials and len(call.session.read("sent-back") or "") < MAX_SEND_BACKS:
        call.session.append("sent-back", ".")
        return denials
    call.session.delete("sent-back")
    changes.reset(call, "gates")
    return []


def _execute(command: list[str], cwd: str, timeout: int, stdin: str = "") -> tuple[int, str, str]:
    """The exit code, the output and the error output."""
    from skillkit_runtime import processes

    try:
        done = processes.run(command, cwd=cwd, stdin=stdin.encode(), timeout=timeout)
    except OSError as error:
        return 127, "", f"{command[0]}: {error.strerror}"
    ending = f"\nIt timed out after {timeout} s." if done.timed_out else ""
    return done.exit_code, done.stdout, done.stderr + ending


def _tail(text: str) -> str:
    return "\n".join(text.strip().split("\n")[-_TAIL_LINES:])[-_TAIL_CHARACTERS:]
