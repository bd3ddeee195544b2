"""Gemini CLI's hook payloads. Runs inside the engine."""

from __future__ import annotations

import os
import re

from skillkit_runtime import Json
from skillkit_runtime.events import Event, Outcome
from skillkit_runtime.parts import add_call, result_of

EVENTS = {
    "SessionStart": "start",
    "BeforeAgent": "prompt",
    "BeforeTool": "before_tool",
    "AfterTool": "after_tool",
    "AfterAgent": "stop",
    "PreCompress": "compact",
    "SessionEnd": "end",
}
_TOOLS: dict[str, tuple[str, dict[str, str]]] = {
    "replace": ("Edit", {}),
    "google_web_search": ("WebSearch", {}),
    "activate_skill": ("Skill", {"name": "skill"}),
    "invoke_agent": ("Agent", {"agent_name": "subagent_type"}),
}


def parse(payload: Json, arguments: list[str]) -> Event | None:
    if payload.get("trigger") == "auto":  # comes before every request, whether or not it compresses
        return None
    event = Event(
        EVENTS[payload["hook_event_name"]],
        session=payload.get("session_id"),
        cwd=payload.get("cwd"),
        launch=payload.get("cwd"),
        prompt=_typed(payload.get("prompt", "")) if payload["hook_event_name"] == "BeforeAgent" else "",
        tool=payload.get("tool_name"),
        failed=bool((payload.get("tool_response") or {}).get("error")),
        output=payload.get("prompt_response") or result_of(payload),
        source=payload.get("source") or payload.get("trigger"),
        resumed=payload.get("source") == "resume",
        sent_back=payload.get("stop_hook_active"),
    )
    event.skills = re.findall(r"^Follow this skill, whose files are in `.*/(.+)`", event.prompt)
    add_call(event, payload, _TOOLS)
    # Context follows the tool's output. Of both it keeps a command's last 32,000 characters, or else 64 KiB.
    event.limit = 30_000 if event.command else 58_000 - len(event.output.encode(errors="replace"))
    if event.limit < 1000:  # Guidance would be cut off, so it waits for another call.
        event.parts, event.limit = ["guards"], 1000
    if event.tool and event.tool != "invoke_agent":
        event.subagent = _running_agent(payload.get("transcript_path", ""), event.session)
    if server := payload.get("mcp_context"):
        event.standard_tool = f"mcp__{server['server_name']}__{server['tool_name']}"
    if event.command and event.kind == "after_tool" and not payload["tool_input"].get("is_background"):
        event.exit_code = event.exit_code or 0  # It names only a failure's.
    return event


def _running_agent(transcript: str, session: str) -> str:
    """No payload names an agent. But each has a transcript, and the caller's is the one written last."""
    try:
        agents = os.scandir(os.path.join(os.path.dirname(transcript), session))
        written, name = max((agent.stat().st_mtime_ns, agent.name) for agent in agents)
        return name if written > os.stat(transcript).st_mtime_ns else ""
    except (OSError, ValueError):  # no agent has run
        return ""


def _typed(prompt: str) -> str:
    """Without a UI, it puts what the start's hooks said before the prompt."""
    return prompt.partition("</hook_context>")[2].lstrip() if prompt.startswith("<hook_context>") else prompt


def reply(event: Event, outcome: Outcome) -> Json | None:
    answer: Json = {"systemMessage": outcome.notice} if outcome.notice else {}
    if outcome.deny:
        answer |= {"decision": "deny", "reason": outcome.deny}
    elif outcome.command:
        answer["hookSpecificOutput"] = {"tool_input": {"command": outcome.command}}
    elif outcome.context:
        answer["hookSpecificOutput"] = {"additionalContext": outcome.context}
    return answer or None


def with_result(answer: Json, result: str) -> Json:
    """Only a denial replaces a result, and it drops the context."""
    context = answer.get("hookSpecificOutput", {}).get("additionalContext")
    texts = ["the tool has run. This is its output, with secrets hidden:", result, context]
    return {"decision": "deny", "reason": "\n\n".join(filter(None, [*texts, answer.get("reason")]))}
