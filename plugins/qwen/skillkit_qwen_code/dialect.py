"""Qwen Code's hook payloads. Runs inside the engine."""

from __future__ import annotations

from skillkit_runtime import Json, nested
from skillkit_runtime.events import Event, Outcome
from skillkit_runtime.parts import exit_code_in, text_of

EVENTS = nested.EVENTS
BATCH_EVENT = "PostToolBatch"
_STANDARD_TOOLS: dict[str, tuple[str, dict[str, str]]] = {
    "run_shell_command": ("Bash", {}),
    "read_file": ("Read", {}),
    "write_file": ("Write", {}),
    "edit": ("Edit", {}),
    "notebook_edit": ("NotebookEdit", {}),
    "grep_search": ("Grep", {}),
    "glob": ("Glob", {}),
    "web_fetch": ("WebFetch", {}),
    "web_search": ("WebSearch", {}),
    "skill": ("Skill", {}),
    "agent": ("Agent", {}),
}


def parse(payload: Json, arguments: list[str]) -> Event | None:
    event = nested.parse(payload)
    if event is None:
        return None
    if event.kind == "prompt" and not event.prompt:  # It announces each round of tool results too.
        return None
    event.rules = "never"
    event.add_arguments(payload.get("tool_input"), _STANDARD_TOOLS)
    event.output = result_of(payload) or event.output
    given = payload.get("tool_input") or {}
    path = given.get("file_path") or given.get("notebook_path")
    if event.tool in ("run_shell_command", "monitor"):
        event.command = given.get("command", "")
        event.exit_code = exit_code_in(event.output)
        event.cwd = given.get("directory") or event.cwd
    elif event.tool == "skill":
        event.skills = [given["skill"].rpartition(":")[2]]
    elif event.tool == "read_file" and path:
        event.reads = [path]
    elif event.tool in ("write_file", "edit", "notebook_edit") and path:
        event.writes = [path]
    return event


def reply(event: Event, outcome: Outcome) -> Json | None:
    return nested.reply(event, outcome)


def result_of(payload: Json) -> str:
    """No hook of its own can replace a failed call's output. That of the batch can, for the last call."""
    if payload["hook_event_name"] != BATCH_EVENT:
        return text_of((payload.get("tool_response") or {}).get("llmContent"))
    response = payload["tool_calls"][-1].get("tool_response") or {}
    parts = (part.get("functionResponse", {}) for part in response.get("response_parts") or ())
    return text_of([part.get("response", {}).get("error") for part in parts])


def with_result(answer: Json, result: str) -> Json:
    """Only this replaces a result. Despite its name it ends just the one call, and it drops the context."""
    context = answer.get("hookSpecificOutput", {}).get("additionalContext")
    texts = ["The tool has run. This is its output, with secrets hidden:", result, context]
    return {"continue": False, "stopReason": "\n\n".join(filter(None, texts))}
