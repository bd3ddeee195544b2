"""Qwen Code's hook payloads. Runs inside the engine."""

from __future__ import annotations

import os
import re

from skillkit_runtime import Json, nested, parts
from skillkit_runtime.events import Event, Outcome

BATCH_EVENT = "PostToolBatch"
_TOOLS: dict[str, tuple[str, dict[str, str]]] = {
    "monitor": ("Monitor", {}),
    "edit": ("Edit", {}),
    "notebook_edit": ("NotebookEdit", {}),
    "web_search": ("WebSearch", {}),
    "skill": ("Skill", {}),
    "agent": ("Agent", {}),
}


def parse(payload: Json, arguments: list[str]) -> Event | None:
    event = nested.parse(payload)
    if not event or (event.kind == "prompt" and not event.prompt):  # as after each round of tool results
        return None
    event.rules = "never"
    event.launch = os.environ.get("QWEN_PROJECT_DIR")
    event.skills = re.findall(r"^Base directory for this skill: .*[/\\](.+)", event.prompt)
    event.output = result_of(payload) or event.output
    parts.add_call(event, payload, _TOOLS)
    return event


def reply(event: Event, outcome: Outcome) -> Json | None:
    answer = nested.reply(event, outcome)
    if answer and outcome.permission == "ask":
        answer["hookSpecificOutput"]["permissionDecision"] = "ask"
    return answer


def result_of(payload: Json) -> str:
    """No hook of its own can replace a failed call's output. That of the batch can, for the last call."""
    if payload["hook_event_name"] != BATCH_EVENT:
        return parts.result_of(payload)
    response = payload["tool_calls"][-1].get("tool_response") or {}
    results = (part.get("functionResponse", {}) for part in response.get("response_parts") or ())
    return parts.text_of([result.get("response", {}).get("error") for result in results])


def with_result(answer: Json, result: str) -> Json:
    """Only this replaces a result. Despite its name it ends just the one call, and it drops the context."""
    context = answer.get("hookSpecificOutput", {}).get("additionalContext")
    texts = ["The tool has run. This is its output, with secrets hidden:", result, context]
    return {"continue": False, "stopReason": "\n\n".join(filter(None, texts))}
