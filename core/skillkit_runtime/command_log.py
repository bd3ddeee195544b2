"""The shell commands of a session and how they ended, for the hooks that ask for them."""

from __future__ import annotations

import json
import os

from skillkit_runtime import Json
from skillkit_runtime.call import Call
from skillkit_runtime.withholding import hidden

_NAME = "commands.jsonl"
_MOST_CHARACTERS = 4000


def record(call: Call) -> None:
    event = call.event
    if event.kind in ("after_tool", "failed_tool") and 0 < len(event.command) <= _MOST_CHARACTERS:
        has_failed = event.failed or event.kind == "failed_tool"
        entry = {
            "command": hidden(event.command, call.managed, call.state, call.cwd),
            "exit_code": (event.exit_code or 1) if has_failed else event.exit_code,
            "call": event.call_id,
            "transcript": event.transcript,
        }
        call.session.append(_NAME, json.dumps(entry) + "\n")


def commands(call: Call) -> list[Json]:
    """Oldest first. The exit code is None if the command is still running, or the harness does not tell."""
    entries = [
        json.loads(line) for line in (call.session.read(_NAME) or "").splitlines() if line.endswith("}")
    ]
    from_transcripts: dict[str, int] = {}
    for transcript in {entry["transcript"] for entry in entries if entry["exit_code"] is None} - {""}:
        if os.path.isfile(transcript):
            from_transcripts |= call.event.exit_codes_in(transcript)
    return [
        {"command": entry["command"], "exit_code": from_transcripts.get(entry["call"], entry["exit_code"])}
        for entry in entries
    ]
