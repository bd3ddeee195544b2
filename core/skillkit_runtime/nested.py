"""The hook protocol with `hook_event_name` and `hookSpecificOutput`, which several harnesses speak."""

from __future__ import annotations

import json

from skillkit_runtime import Json
from skillkit_runtime.events import Event, Outcome

EVENTS = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "before_tool",
    "PostToolUse": "after_tool",
    "Stop": "stop",
    "PreCompact": "compact",
    "SubagentStart": "subagent",
    "SubagentStop": "subagent_stop",
    "PostToolUseFailure": "failed_tool",
    "SessionEnd": "end",
}
NAMES = {kind: name for name, kind in EVENTS.items()}
WITH_CONTEXT = ("start", "prompt", "before_tool", "after_tool", "failed_tool", "subagent")


def parse(payload: Json) -> Event | None:
    """The fields that every such harness fills alike. The dialect adds what the tool touched."""
    kind = EVENTS.get(payload["hook_event_name"])
    if kind is None:
        return None
    event = Event(
        kind,
        session=payload.get("session_id"),
        subagent=payload.get("agent_id"),
        cwd=payload.get("cwd"),
        prompt=payload.get("prompt"),
        tool=payload.get("tool_name"),
        resumed=payload.get("source") == "resume",
        call_id=payload.get("tool_use_id"),
        output=payload.get("last_assistant_message") or payload.get("error"),
        agent=payload.get("agent_type"),
        source=payload.get("source") or payload.get("trigger"),
        sent_back=payload.get("stop_hook_active"),
        transcript=payload.get("transcript_path"),
    )
    event.add_arguments(payload.get("tool_input"), {})
    if response := payload.get("tool_response"):
        event.output = response if isinstance(response, str) else json.dumps(response)
    return event


def reply(event: Event, outcome: Outcome) -> Json | None:
    answer: Json = {"systemMessage": outcome.notice} if outcome.notice else {}
    fields: Json = {}
    if outcome.deny and event.kind in ("prompt", "stop", "subagent_stop"):
        answer |= {"decision": "block", "reason": outcome.deny}
    elif outcome.deny:
        fields = {"permissionDecision": "deny", "permissionDecisionReason": outcome.deny}
    elif outcome.context and event.kind in WITH_CONTEXT:
        fields = {"additionalContext": outcome.context}
    if outcome.command and not outcome.deny:
        fields["updatedInput"] = {**(event.arguments or {}), "command": outcome.command}
    if fields:
        answer["hookSpecificOutput"] = {"hookEventName": NAMES[event.kind], **fields}
    return answer or None
