"""Cursor's hook payloads, as its documentation gives them. Runs inside the engine."""

from __future__ import annotations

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
    "Task": ("Agent", {}),
}
_PATH_KEYS = ("file_path", "path", "target_file")  # the documentation does not settle which


def parse(payload: dict[str, Any], arguments: list[str]) -> Event | None:
    kind = EVENTS.get(payload["hook_event_name"])
    if kind is None or (kind == "stop" and payload.get("status", "completed") != "completed"):
        return None
    given = payload.get("tool_input") or {}
    event = Event(
        kind,
        session=payload.get("conversation_id"),
        cwd=given.get("working_directory")
        or payload.get("cwd")
        or next(iter(payload.get("workspace_roots", ())), None),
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
    paths = [given[key] for key in _PATH_KEYS if given.get(key)][:1]
    if event.tool == "Shell":
        event.command = given["command"]
    elif event.tool == "Read":
        event.reads = paths
    elif event.tool == "Write":
        event.writes = paths
    elif event.tool == "Delete":
        event.removes = paths
    elif event.prompt.startswith("/"):
        event.skills = event.prompt[1:].split()[:1]
    return event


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
    return None
