"""Claude Code's hook payloads. Runs inside the engine."""

from __future__ import annotations

import os

from skillkit_runtime import nested
from skillkit_runtime.events import Event, Outcome

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

EVENTS = nested.EVENTS
CONTEXT_LIMIT = 9500


def is_foreign(payload: dict[str, Any]) -> bool:
    """Cursor and Copilot run these hooks too, and have their own.

    The environment would not tell them apart, since one harness can be started from the shell of another.
    """
    return "cursor_version" in payload or "timestamp" in payload


def parse(payload: dict[str, Any], arguments: list[str]) -> Event | None:
    if is_foreign(payload):
        return None
    event = nested.parse(payload)
    if event is None:
        return None
    event.rules = "never"
    event.limit = CONTEXT_LIMIT
    event.launch = os.environ.get("CLAUDE_PROJECT_DIR")  # it reads no settings above that folder
    event.shell_setup = os.environ.get("CLAUDE_ENV_FILE", "")
    event.preloads_of = payload.get("agent_type", "").rpartition(":")[2] if event.subagent else ""
    given = payload.get("tool_input") or {}
    path = given.get("file_path") or given.get("notebook_path")
    if event.tool in ("Bash", "PowerShell", "Monitor"):
        event.command = given.get("command", "")  # a monitor may watch a socket instead
        event.exit_code = _exit_code(event, payload.get("tool_response") or {})
    elif event.tool == "Skill":
        event.skills = [given["skill"]]
    elif event.tool == "Read" and path:
        event.reads = [path]
    elif event.tool in ("Write", "Edit", "MultiEdit", "NotebookEdit") and path:
        event.writes = [path]
    elif event.prompt.startswith("/"):
        event.skills = event.prompt[1:].split()[:1]
    return event


def _exit_code(event: Event, response: dict[str, Any]) -> int | None:
    """A failed command comes as another event, except the exit code 1 of `grep`, `test` and the like."""
    if event.kind != "after_tool" or event.tool == "Monitor" or "backgroundTaskId" in response:
        return None
    return 1 if "returnCodeInterpretation" in response else 0


def reply(event: Event, outcome: Outcome) -> dict[str, Any] | None:
    answer = nested.reply(event, outcome)
    if answer and outcome.permission == "ask":
        answer["hookSpecificOutput"]["permissionDecision"] = "ask"
    return answer


def result_of(payload: dict[str, Any]) -> Any:
    return None if is_foreign(payload) else payload.get("tool_response")


def with_result(answer: dict[str, Any], result: Any) -> dict[str, Any]:
    fields = {
        **answer.get("hookSpecificOutput", {}),
        "hookEventName": "PostToolUse",
        "updatedToolOutput": result,
    }
    return {**answer, "hookSpecificOutput": fields}
