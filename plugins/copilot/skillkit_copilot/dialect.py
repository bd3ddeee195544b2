"""Copilot's hook payloads. They do not name the event, so the command line does. Runs inside the engine."""

from __future__ import annotations

import json
import os
import re

from skillkit_runtime.events import Event, Outcome

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

EVENTS = {
    "sessionStart": "start",
    "userPromptSubmitted": "prompt",
    "preToolUse": "before_tool",
    "postToolUse": "after_tool",
    "agentStop": "stop",
    "preCompact": "compact",
    "subagentStart": "subagent",
    "subagentStop": "subagent_stop",
    "postToolUseFailure": "failed_tool",
    "sessionEnd": "end",
}
_TOOLS: dict[str, tuple[str, dict[str, str]]] = {
    "view": ("Read", {"path": "file_path"}),
    "create": ("Write", {"path": "file_path", "file_text": "content"}),
    "edit": ("Edit", {"path": "file_path", "old_str": "old_string", "new_str": "new_string"}),
    "bash": ("Bash", {}),
    "powershell": ("PowerShell", {}),
    "grep": ("Grep", {}),
    "rg": ("Grep", {}),
    "glob": ("Glob", {}),
    "skill": ("Skill", {}),
    "task": ("Agent", {"agent_type": "subagent_type"}),
    "web_fetch": ("WebFetch", {}),
    "web_search": ("WebSearch", {}),
    "update_todo": ("TodoWrite", {}),
    "ask_user": ("AskUserQuestion", {}),
}
CONTEXT_LIMIT = 10_000  # it drops all past 10,240 characters, unannounced
PROCESS_VARIABLE = "SKILLKIT_COPILOT_PID"


class _Event(Event):
    def loads(self, project: str) -> bool:
        """A trusted project switches the plugin off, unless the plugin was named on the command line."""
        return any(argument.startswith("--plugin-dir") for argument in _copilot_arguments())

    def needs_rules(self) -> bool:
        """Copilot attaches a rule to a `view` itself, except when an editor drives it."""
        return self.rules == "deliver" or "--acp" in _copilot_arguments()


def _copilot_arguments() -> list[str]:
    """Neither the payload nor the environment tells how it was started."""
    import subprocess

    try:
        command = ["ps", "-ww", "-o", "args=", "-p", os.environ[PROCESS_VARIABLE]]
        return subprocess.run(command, capture_output=True, text=True, errors="replace").stdout.split()
    except (KeyError, OSError):
        return []


def parse(payload: dict[str, Any], arguments: list[str]) -> Event | None:
    kind, subagent = EVENTS[arguments[0]], payload.get("agentId")
    if subagent and kind in ("prompt", "stop"):  # a subagent's task and answer lie within its parent's turn
        return None
    event = _Event(
        kind,
        session=payload.get("parentAgentId") or payload.get("sessionId"),
        subagent=subagent,
        cwd=payload.get("cwd"),
        prompt=payload.get("prompt"),
        tool=payload.get("toolName"),
        limit=CONTEXT_LIMIT,
        resumed=payload.get("source") == "resume",
        agent=payload.get("agentType"),
        source="startup" if payload.get("source") == "new" else payload.get("source", payload.get("trigger")),
        sent_back=payload.get("stop_hook_active"),
        transcript=payload.get("transcriptPath"),
    )
    result = payload.get("toolResult") or {}
    event.failed = result.get("resultType", "success") != "success"
    event.output = result.get("textResultForLlm") or payload.get("error") or payload.get("response") or ""
    given = payload.get("toolArgs") or {}
    if isinstance(given, str) and given.startswith("{"):
        given = json.loads(given)
    event.add_arguments(given, _TOOLS)
    if "-" in event.tool:  # Only an MCP tool has one, after its server's name.
        event.standard_tool = "mcp__" + "__".join(event.tool.rsplit("-", 1))
    if event.tool == "apply_patch":
        event.add_patch(given if isinstance(given, str) else "\n".join(map(str, given.values())))
    elif event.tool == "view":
        event.reads, event.rules = [given["path"]], "native"
    elif event.tool in ("create", "edit"):
        event.writes = [given["path"]]
    elif event.tool in ("bash", "powershell"):
        event.command = given["command"]
    elif event.tool == "skill":
        event.skills = [given["skill"]]
    elif event.prompt:  # a typed /name is already expanded
        event.skills = re.findall(r'<skill-context name="([^"]+)"', event.prompt)
    return event


def reply(event: Event, outcome: Outcome) -> dict[str, Any] | None:
    if outcome.deny and event.kind != "before_tool":
        return {"decision": "block", "reason": outcome.deny}
    if outcome.deny:
        return {"permissionDecision": outcome.permission or "deny", "permissionDecisionReason": outcome.deny}
    answer = {
        "additionalContext": outcome.context,
        "permissionDecision": outcome.permission,
        "modifiedArgs": outcome.command and {**(event.arguments or {}), "command": outcome.command},
    }
    return {key: value for key, value in answer.items() if value} or None
