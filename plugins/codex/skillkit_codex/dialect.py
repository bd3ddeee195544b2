"""Codex's hook payloads. Runs inside the engine."""

from __future__ import annotations

import re

from skillkit_runtime import nested
from skillkit_runtime.events import Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

reply = nested.reply


def parse(payload: dict[str, Any], arguments: list[str]) -> Event | None:
    event = nested.parse(payload)
    if event is None:
        return None
    event.launch = ""  # a project whose settings are loaded has switched the plugin off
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
