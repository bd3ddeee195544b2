"""Codex's hook payloads. Runs inside the engine."""

from __future__ import annotations

import json
import re

from skillkit_runtime import nested
from skillkit_runtime.events import Event, Outcome

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# A failed command fires PostToolUse, with nothing to show that it failed.
EVENTS = [kind for kind in nested.EVENTS.values() if kind != "failed_tool"]
_SPAWN = ("Agent", {"agent_type": "subagent_type", "message": "prompt"})
_TOOLS = {"spawn_agent": _SPAWN, "collaborationspawn_agent": _SPAWN}


class _Event(Event):
    def exit_codes_in(self, transcript: str) -> dict[str, int]:
        codes = {}
        with open(transcript, "rb") as lines:
            for line in lines:
                if b'"CommandExecution"' in line and line.endswith(b"\n"):
                    item = json.loads(line)["payload"].get("item") or {}
                    if isinstance(item.get("exit_code"), int):
                        codes[item["id"]] = item["exit_code"]
        return codes


def parse(payload: dict[str, Any], arguments: list[str]) -> Event | None:
    common = nested.parse(payload)
    if common is None:
        return None
    event = _Event(**vars(common))
    event.launch = ""  # a project whose settings are loaded has switched the plugin off
    event.add_arguments(payload.get("tool_input"), _TOOLS)
    if event.tool == "Bash":
        event.command = payload["tool_input"]["command"]
    elif event.tool == "apply_patch":
        event.add_patch(payload["tool_input"]["command"])
        # The hook fires for a failed patch too.
        response = str(payload.get("tool_response", ""))
        event.failed = response.startswith("apply_patch verification failed") or (
            response.startswith("Exit code:") and not response.startswith("Exit code: 0")
        )
    elif event.prompt:
        event.skills = re.findall(r"\$([\w:-]+)", event.prompt)
    return event


def reply(event: Event, outcome: Outcome) -> dict[str, Any] | None:
    answer = nested.reply(event, outcome)
    if answer and outcome.command and not outcome.deny:  # It takes a new input only with this.
        answer["hookSpecificOutput"]["permissionDecision"] = "allow"
    return answer


def result_of(payload: dict[str, Any]) -> Any:
    return payload.get("tool_response")


def with_result(answer: dict[str, Any], result: Any) -> dict[str, Any]:
    """Only a block replaces a result. The call itself has been made."""
    text = result if isinstance(result, str) else json.dumps(result, ensure_ascii=False)
    return {**answer, "decision": "block", "reason": text}
