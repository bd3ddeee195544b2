"""Gemini CLI's hook payloads. Runs inside the engine."""

from __future__ import annotations

import os

from skillkit_runtime import Json
from skillkit_runtime.events import Event, Outcome
from skillkit_runtime.parts import exit_code_in, text_of

EVENTS = {
    "SessionStart": "start",
    "BeforeAgent": "prompt",
    "BeforeTool": "before_tool",
    "AfterTool": "after_tool",
    "AfterAgent": "stop",
    "PreCompress": "compact",
    "SessionEnd": "end",
}
_STANDARD_TOOLS: dict[str, tuple[str, dict[str, str]]] = {
    "run_shell_command": ("Bash", {}),
    "read_file": ("Read", {}),
    "write_file": ("Write", {}),
    "replace": ("Edit", {}),
    "grep_search": ("Grep", {"dir_path": "path"}),
    "glob": ("Glob", {"dir_path": "path"}),
    "web_fetch": ("WebFetch", {}),
    "google_web_search": ("WebSearch", {}),
    "activate_skill": ("Skill", {"name": "skill"}),
    "invoke_agent": ("Agent", {"agent_name": "subagent_type"}),
}


def parse(payload: Json, arguments: list[str]) -> Event | None:
    if payload.get("trigger") == "auto":  # comes before every request, whether or not it compresses
        return None
    given, response = payload.get("tool_input") or {}, payload.get("tool_response") or {}
    event = Event(
        EVENTS[payload["hook_event_name"]],
        session=payload.get("session_id"),
        cwd=payload.get("cwd"),
        tool=payload.get("tool_name"),
        failed=bool(response.get("error")),
        output=payload.get("prompt_response") or result_of(payload),
        source=payload.get("source") or payload.get("trigger"),
        resumed=payload.get("source") == "resume",
        sent_back=payload.get("stop_hook_active"),
        limit=32_000,  # it cuts a result at 64 KiB, and the tool's own output comes first
    )
    event.add_arguments(payload.get("tool_input"), _STANDARD_TOOLS)
    if server := payload.get("mcp_context"):
        event.standard_tool = f"mcp__{server['server_name']}__{server['tool_name']}"
    if event.kind == "prompt":
        event.prompt = _typed(payload.get("prompt", ""))
    elif event.tool == "run_shell_command":
        event.command = given["command"]
        if event.kind == "after_tool" and not given.get("is_background"):
            event.exit_code = exit_code_in(event.output) or 0  # It names only a failure's.
        event.cwd = os.path.join(event.cwd, given.get("dir_path") or "").rstrip(os.sep) or event.cwd
    elif event.tool == "read_file":
        event.reads = [given["file_path"]]
    elif event.tool in ("write_file", "replace"):
        event.writes = [given["file_path"]]
    elif event.tool == "activate_skill":
        event.skills = [given["name"]]
    return event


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


def result_of(payload: Json) -> str:
    return text_of((payload.get("tool_response") or {}).get("llmContent"))


def with_result(answer: Json, result: str) -> Json:
    """Only a denial replaces a result, and it drops the context."""
    context = answer.get("hookSpecificOutput", {}).get("additionalContext")
    texts = [
        "the tool has run. This is its output, with secrets hidden:",
        result,
        context,
        answer.get("reason"),
    ]
    return {"decision": "deny", "reason": "\n\n".join(filter(None, texts))}
