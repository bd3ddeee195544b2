"""Cursor's hook payloads, as its documentation gives them. Runs inside the engine."""

from __future__ import annotations

import json
import os
import re

from skillkit_runtime.events import Event, Outcome

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

EVENTS = {
    "sessionStart": "start",
    "beforeSubmitPrompt": "prompt",
    "preToolUse": "before_tool",
    "postToolUse": "after_tool",
    "stop": "stop",
    "preCompact": "compact",
    "subagentStart": "subagent",
    "subagentStop": "subagent_stop",
    "postToolUseFailure": "failed_tool",
    "sessionEnd": "end",
}
_PATH = {"path": "file_path", "target_file": "file_path"}
_TOOLS: dict[str, tuple[str, dict[str, str]]] = {
    "Shell": ("Bash", {}),
    "Read": ("Read", _PATH),
    "Write": ("Write", {**_PATH, "contents": "content"}),
    "StrReplace": ("Edit", _PATH),
    "Task": ("Agent", {}),
}
CONTEXT_LIMIT = 10_000
_PERMISSION_EVENTS = ("prompt", "before_tool", "subagent")
_PATH_KEYS = ("file_path", "path", "target_file")  # the documentation does not settle which


def parse(payload: dict[str, Any], arguments: list[str]) -> Event | None:
    kind = EVENTS.get(payload["hook_event_name"])
    if kind is None or (kind == "stop" and payload.get("status", "completed") != "completed"):
        return None
    given = payload.get("tool_input")
    if not isinstance(given, dict):  # a patch, or an MCP tool's input, may be text
        given = {"input": given} if given else {}
    event = Event(
        kind,
        session=payload.get("conversation_id"),
        cwd=_working_folder(payload, given),
        limit=CONTEXT_LIMIT,
        prompt=payload.get("prompt"),
        tool=payload.get("tool_name"),
        rules="deliver" if "rules" in arguments else "never",
        has_prompt_context=False,
        call_id=payload.get("tool_use_id"),
        output=payload.get("tool_output") or payload.get("error_message") or payload.get("summary"),
        source=payload.get("trigger"),
        sent_back=bool(payload.get("loop_count")),
        transcript=payload.get("transcript_path"),
    )
    if kind in ("subagent", "subagent_stop"):
        event.agent = payload.get("subagent_type", "")
        event.subagent = payload.get("subagent_id") or event.agent
    event.add_arguments(given, _TOOLS)
    if event.tool == "Write" and "old_string" in given:
        event.standard_tool = "Edit"
    paths = [_path(given[key]) for key in _PATH_KEYS if isinstance(given.get(key), str)][:1]
    if event.tool == "Shell":
        event.command = given["command"]
        if code := re.search(r'"exitCode":\s*(-?\d+)', str(event.output)):
            event.exit_code = int(code[1])
    elif event.tool == "Read":
        event.reads = paths
    elif event.tool in ("Write", "StrReplace"):
        event.writes = paths
    elif event.tool == "ApplyPatch":
        event.add_patch("\n".join(map(str, given.values())))
    elif event.tool == "Delete":
        event.removes = paths
    elif event.prompt.startswith("/"):
        event.skills = event.prompt[1:].split()[:1]
    return event


def _working_folder(payload: dict[str, Any], given: dict[str, Any]) -> str:
    """Each of these may be missing or empty, and is relative to the one before."""
    workspace = next(iter(payload.get("workspace_roots") or ()), "")
    of_command = given.get("working_directory") or given.get("cwd")
    folders = (workspace, payload.get("cwd"), of_command if payload.get("tool_name") == "Shell" else "")
    return os.path.join("", *(_path(folder) for folder in folders if folder))


def _path(text: str) -> str:
    """On Windows it may be spelt as in a URI: /c:/work."""
    return text[1:] if text[:1] == "/" and text[2:4] == ":/" else text


def reply(event: Event, outcome: Outcome) -> dict[str, Any] | None:
    if outcome.deny and event.kind in ("stop", "subagent_stop"):
        return {"followup_message": outcome.deny}
    if outcome.deny and event.kind == "prompt":
        return {"continue": False, "user_message": outcome.deny}
    if outcome.deny:
        return {"permission": "deny", "agent_message": outcome.deny, "user_message": outcome.deny}
    if outcome.command:
        return {
            "permission": "allow",
            "updated_input": {**(event.arguments or {}), "command": outcome.command},
        }
    if outcome.context and event.kind in ("start", "after_tool"):
        return {"additional_context": outcome.context}
    # Silence may count as a refusal, and `allow` would speak for the user.
    return {} if event.kind in _PERMISSION_EVENTS else None


def result_of(payload: dict[str, Any]) -> Any:
    """It lets a hook replace only what an MCP tool returns."""
    return payload.get("tool_output") if payload.get("tool_name", "").startswith("MCP:") else None


def with_result(answer: dict[str, Any], result: Any) -> dict[str, Any]:
    try:
        output = json.loads(result)
    except (ValueError, TypeError):
        output = {"content": [{"type": "text", "text": str(result)}]}
    return {**answer, "updated_mcp_tool_output": output}
