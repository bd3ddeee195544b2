"""Gemini CLI's hook payloads. Runs inside the engine."""

from __future__ import annotations

from typing import Any

from skillkit_runtime.events import Event, Outcome

EVENTS = {
    "SessionStart": "start",
    "BeforeAgent": "prompt",
    "BeforeTool": "before_tool",
    "AfterTool": "after_tool",
    "AfterAgent": "stop",
    "PreCompress": "compact",
}


def parse(payload: dict[str, Any], arguments: list[str]) -> Event | None:
    if payload.get("trigger") == "auto":  # comes before every request, whether or not it compresses
        return None
    tool, given = payload.get("tool_name"), payload.get("tool_input", {})
    return Event(
        EVENTS[payload["hook_event_name"]],
        session=payload["session_id"],
        cwd=payload["cwd"],
        prompt=payload.get("prompt"),
        tool=tool,
        command=given["command"] if tool == "run_shell_command" else "",
        reads=[given["file_path"]] if tool == "read_file" else [],
        writes=[given["file_path"]] if tool in ("write_file", "replace") else [],
        skills=[given["name"]] if tool == "activate_skill" else [],
        failed="error" in payload.get("tool_response", {}),
        limit=32_000,  # it cuts a result at 64 KiB, and the tool's own output comes first
    )


def reply(event: Event, outcome: Outcome) -> dict[str, Any] | None:
    if outcome.deny:
        return {"decision": "deny", "reason": outcome.deny}
    return {"hookSpecificOutput": {"additionalContext": outcome.context}} if outcome.context else None
