"""Running the commands of gates and hooks."""

from __future__ import annotations

import json
import os
import sys

from skillkit_runtime import Json, changes, command_log, runs
from skillkit_runtime.call import Call
from skillkit_runtime.events import Outcome
from skillkit_runtime.index import within
from skillkit_runtime.withholding import hidden

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skillkit_runtime.processes import Finished

MAX_SEND_BACKS = 3
_DENIAL_EXIT_CODE = 2
_TAIL_LINES = 40
_TAIL_CHARACTERS = 4000


def run(call: Call) -> Outcome:
    event, hooks = call.event, call.index["hooks"]
    watches_files = bool(call.index["gates"]) or any(
        hook["event"] == "stop" and hook["paths"] for hook in hooks
    )
    if watches_files:
        changes.track(call, "gates")
    if any(hook.get("with_commands") for hook in hooks):
        command_log.record(call)
    changed = changes.changed(call, "gates") if watches_files and event.kind == "stop" else []
    context, denials = _run_hooks(call, changed)
    if event.kind == "stop":  # The model hears no more, so what a hook prints is for the user.
        denials = _limit_send_backs(call, denials + _run_gates(call, changed))
        return Outcome(deny="\n\n".join(denials), notice="\n\n".join(context))
    if event.kind != "before_tool":
        context, denials = context + denials, []  # there is nothing left to refuse
    return Outcome("\n\n".join(context), "\n\n".join(denials))


def _due_hooks(call: Call) -> list[Json]:
    """The hooks for this event, and those with `after_compaction` if they are due again.

    Not every harness reports a start after a compaction, so they run at the next event that takes context.
    """
    event, hooks = call.event, call.index["hooks"]
    due = [hook for hook in hooks if hook["event"] == event.kind and not event.failed]
    if not (repeating := [hook for hook in hooks if hook.get("after_compaction")]):
        return due
    takes_context = event.kind == "after_tool" or (event.kind == "prompt" and event.has_prompt_context)
    if event.kind == "compact" and not event.subagent:
        call.memory.replace("hooks-due", "")
    elif (takes_context or event.kind == "start") and call.memory.read("hooks-due") is not None:
        call.memory.delete("hooks-due")
        return due if event.kind == "start" else repeating + due
    return due


def _run_hooks(call: Call, changed: list[str]) -> tuple[list[str], list[str]]:
    """Returns what the hooks printed, and their denials."""
    event = call.event
    context, denials = [], []
    touched = changed if event.kind == "stop" else call.reads + call.writes + call.removes
    for hook in _due_hooks(call):
        matching = within(hook["paths"], touched, call.ignore_case)
        if hook["paths"] and not matching:
            continue
        payload: Json = {
            "event": hook["event"],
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
        if event.kind == "stop" and hook["paths"]:
            payload["changed"] = matching
        if hook.get("with_commands"):
            payload["commands"] = command_log.commands(call)
        command = hook["command"]
        if hook["script"]:
            script = os.path.join(call.managed, hook["script"])
            command = [*_interpreter(script), script, *command]
        done = _execute(call, command, hook["timeout"], json.dumps(payload))
        runs.record(call.state, f"hook/{hook['id']}", done)
        if done.exit_code == _DENIAL_EXIT_CODE:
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


def _run_gates(call: Call, changed: list[str]) -> list[str]:
    denials = []
    for gate in call.index["gates"]:
        if within(gate["paths"], changed, call.ignore_case):
            done = _execute(call, gate["command"], gate["timeout"])
            runs.record(call.state, f"gate/{gate['id']}", done)
            if done.exit_code:
                heading = f"The gate {gate['id']} failed (`{' '.join(gate['command'])}`)."
                denials.append(f"{heading} Fix this before you stop:\n{_tail(done.stdout + done.stderr)}")
    return denials


def _limit_send_backs(call: Call, denials: list[str]) -> list[str]:
    """The agent is sent back a few times in a row at most; then it may stop, and the count starts anew."""
    times_sent_back = len(call.session.read("sent-back") or "")  # The file holds one dot for each.
    if denials and times_sent_back < MAX_SEND_BACKS:
        is_counted = call.session.append("sent-back", ".")
        if is_counted or not call.event.sent_back:  # with nowhere to count, once must do
            return denials
    call.session.delete("sent-back")
    changes.reset(call, "gates")
    return []


def _execute(call: Call, command: list[str], timeout: int, stdin: str = "") -> Finished:
    from skillkit_runtime import processes

    try:
        env = {**os.environ, "SKILLKIT_SESSION_FOLDER": call.session.folder}
        done = processes.run(command, cwd=call.root, env=env, stdin=stdin.encode(), timeout=timeout)
    except OSError as error:
        return processes.Finished(127, False, "", f"{command[0]}: {error.strerror}")
    done.stdout, done.stderr = hidden([done.stdout, done.stderr], call.managed, call.state, call.cwd)
    if done.timed_out:
        done.stderr += f"\nIt timed out after {timeout} s."
    return done


def _tail(text: str) -> str:
    return "\n".join(text.strip().split("\n")[-_TAIL_LINES:])[-_TAIL_CHARACTERS:]
