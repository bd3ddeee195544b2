"""An event as a plugin's hook expects it: in the protocol of `nested`, with the standard tool names."""

from __future__ import annotations

import json
import os
import re
import shlex

from skillkit_runtime import Json, nested
from skillkit_runtime.call import Call
from skillkit_runtime.plugin_hooks.names import Names
from skillkit_runtime.withholding import hidden

_PATCHED_FILE = re.compile(r"(?m)^ *\*\*\* (Add|Update|Delete) File: (.+)$")


def payloads(call: Call, kind: str, source: str) -> list[Json]:
    """One payload, or one for each file of a patch. `source` is why the conversation starts or ends."""
    event = call.event
    fields: Json = {
        "session_id": event.session,
        "transcript_path": _transcript(call),
        "cwd": call.cwd,
        "permission_mode": "default",
        "hook_event_name": nested.NAMES[kind],
    }
    if event.subagent:
        fields |= {"agent_id": event.subagent, "agent_type": event.agent}
    if kind == "start":
        fields["source"] = source or "startup"
    elif kind == "end":
        fields["reason"] = "other"
    elif kind == "compact":
        fields |= {"trigger": source or "auto", "custom_instructions": ""}
    elif kind == "prompt":
        fields["prompt"] = event.prompt
    elif kind in ("stop", "subagent_stop"):
        fields |= {"stop_hook_active": event.sent_back, "last_assistant_message": _last_message(call)}
    uses = _tool_uses(call) if kind.endswith("_tool") else [{}]
    return [Names(call).as_published(fields | use) for use in uses]


def _tool_uses(call: Call) -> list[Json]:
    event = call.event
    calls = _patch_calls(event.patch) if event.patch else [_standard_call(call)]
    uses = []
    for name, arguments in calls:
        if isinstance(arguments.get("file_path"), str):
            path = os.path.join(call.cwd, os.path.expanduser(arguments["file_path"]))
            arguments = {**arguments, "file_path": os.path.normpath(path)}
        use: Json = {"tool_name": name, "tool_input": arguments, "tool_use_id": event.call_id}
        if event.kind == "after_tool":
            use["tool_response"] = _response(name, arguments, event.output)
        elif event.kind == "failed_tool":
            use |= {"error": event.output, "is_interrupt": False}
        uses.append(use)
    return uses


def _standard_call(call: Call) -> tuple[str, Json]:
    event = call.event
    name = event.standard_tool or event.tool
    if not event.standard_tool or name.startswith("mcp__"):
        name = _server_tool(event.tool, call.index["servers"]) or name
    return name, event.arguments or {}


def _server_tool(tool: str, servers: list[str]) -> str:
    """Each harness joins a server's name and a tool's in its own way."""
    for server in sorted(servers, key=len, reverse=True):
        spelling = server.replace("-", "[-_]")
        if found := re.fullmatch(rf"mcp__{spelling}__(.+)|{spelling}[-_](.+)", tool):
            return f"mcp__{server}__{found[1] or found[2]}"
    return ""


def _patch_calls(patch: str) -> list[tuple[str, Json]]:
    """What a model without a patch tool would have called to make the same change."""
    pieces = _PATCHED_FILE.split(patch)[1:]
    calls: list[tuple[str, Json]] = []
    for start in range(0, len(pieces), 3):
        verb, path, body = pieces[start], pieces[start + 1].strip(), pieces[start + 2]
        old = "\n".join(re.findall(r"(?m)^[- ](.*)$", body))
        new = "\n".join(re.findall(r"(?m)^[+ ](.*)$", body))
        moved_to = re.search(r"(?m)^\*\*\* Move to: (.+)$", body)
        if verb == "Add":
            calls.append(("Write", {"file_path": path, "content": f"{new}\n"}))
        elif verb == "Delete":
            calls.append(("Bash", {"command": shlex.join(["rm", path])}))
        else:
            if moved_to:
                calls.append(("Bash", {"command": shlex.join(["mv", path, moved_to[1].strip()])}))
                path = moved_to[1].strip()
            calls.append(("Edit", {"file_path": path, "old_string": old, "new_string": new}))
    return calls


def _response(tool: str, arguments: Json, output: str) -> object:
    if tool == "Bash":
        return {"stdout": output, "stderr": "", "interrupted": False}
    if tool == "Read":
        return {"type": "text", "file": {"filePath": arguments.get("file_path"), "content": output}}
    if tool in ("Write", "Edit"):
        return {"filePath": arguments.get("file_path"), "success": True}
    return [{"type": "text", "text": output}]


def _transcript(call: Call) -> str:
    """The harness's own transcript, or a file that holds the messages that it sent along."""
    if call.event.transcript:
        return call.event.transcript
    rows = ({"type": message["role"], "message": message} for message in call.event.messages)
    text = "".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows)
    text = hidden(text, call.managed, call.state, call.cwd) if text else ""
    if text or call.memory.read("transcript.jsonl") is None:
        call.memory.replace("transcript.jsonl", text)
    return os.path.join(call.memory.folder, "transcript.jsonl")


def _last_message(call: Call) -> str:
    replies = [message for message in call.event.messages if message["role"] == "assistant"]
    if not replies:
        return call.event.output
    return "\n".join(block["text"] for block in replies[-1]["content"] if block["type"] == "text")
