"""The hook protocol with `hook_event_name` and `hookSpecificOutput`, which several harnesses speak."""

from __future__ import annotations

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
}


def parse(payload: Json) -> Event | None:
    """The fields that every such harness fills alike. The dialect adds what the tool touched."""
    kind = EVENTS.get(payload["hook_event_name"])
    if kind is None:
        return None
    return Event(
        kind,
        session=payload.get("session_id"),
        subagent=payload.get("agent_id"),
        cwd=payload.get("cwd"),
        prompt=payload.get("prompt"),
        tool=payload.get("tool_name"),
        resumed=payload.get("source") == "resume",
    )


def reply(event: Event, outcome: Outcome) -> Json | None:
    if event.kind == "stop":
        return {"decision": "block", "reason": outcome.deny} if outcome.deny else None
    if outcome.deny:
        fields = {"permissionDecision": "deny", "permissionDecisionReason": outcome.deny}
    elif outcome.context and event.kind != "compact":
        fields = {"additionalContext": outcome.context}
    else:
        return None
    name = next(name for name, kind in EVENTS.items() if kind == event.kind)
    return {"hookSpecificOutput": {"hookEventName": name, **fields}}
