"""Claude Code's hook payloads. Runs inside the engine."""

from __future__ import annotations

import os

from skillkit_runtime import nested
from skillkit_runtime.events import Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

reply = nested.reply
CONTEXT_LIMIT = 9500


def parse(payload: dict[str, Any], arguments: list[str]) -> Event | None:
    # Cursor and Copilot run these hooks too, and have their own. The environment would not tell them
    # apart, since one harness can be started from the shell of another.
    if "cursor_version" in payload or "timestamp" in payload:
        return None
    event = nested.parse(payload)
    if event is None:
        return None
    event.rules = "never"
    event.limit = CONTEXT_LIMIT
    event.launch = os.environ.get("CLAUDE_PROJECT_DIR")  # it reads no settings above that folder
    event.preloads_of = payload.get("agent_type", "").rpartition(":")[2] if event.subagent else ""
    given = payload.get("tool_input") or {}
    path = given.get("file_path") or given.get("notebook_path")
    if event.tool == "Bash":
        event.command = given["command"]
    elif event.tool == "Skill":
        event.skills = [given["skill"]]
    elif event.tool == "Read" and path:
        event.reads = [path]
    elif event.tool in ("Write", "Edit", "MultiEdit", "NotebookEdit") and path:
        event.writes = [path]
    elif event.prompt.startswith("/"):
        event.skills = event.prompt[1:].split()[:1]
    return event
