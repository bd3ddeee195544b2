"""Copilot's hook payloads. They do not name the event, so the command line does. Runs inside the engine."""

from __future__ import annotations

import json
import os
import re

from skillkit_runtime import nested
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
_FILE_PATH = {"filePath": "file_path"}
_EDITOR_TOOLS: dict[str, tuple[str, dict[str, str]]] = {
    "read_file": ("Read", _FILE_PATH),
    "create_file": ("Write", _FILE_PATH),
    "replace_string_in_file": ("Edit", {**_FILE_PATH, "oldString": "old_string", "newString": "new_string"}),
    "multi_replace_string_in_file": ("MultiEdit", {"replacements": "edits"}),
    "insert_edit_into_file": ("Edit", {**_FILE_PATH, "code": "new_string"}),
    "edit_notebook_file": ("NotebookEdit", {"filePath": "notebook_path"}),
    "run_in_terminal": ("Bash", {}),
    "grep_search": ("Grep", {"query": "pattern"}),
    "file_search": ("Glob", {"query": "pattern"}),
    "fetch_webpage": ("WebFetch", {}),
    "manage_todo_list": ("TodoWrite", {}),
    "runSubagent": ("Agent", {"agentName": "subagent_type"}),
}
CONTEXT_LIMIT = 10_000  # it drops all past 10,240 characters, unannounced
PROCESS_VARIABLE = "SKILLKIT_COPILOT_PID"


_RULE_FOLDERS = (".github/instructions", ".claude/rules")
_NESTED_INSTRUCTIONS = ("AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github", ".claude")


class _Event(Event):
    drops_attached_rules = False

    def drop_attached_rules(self, root: str, paths: list[str], ours: set[str]) -> bool:
        self.drops_attached_rules = not (
            _has_other_rules(root, ours) or _has_nested_instructions(root, paths)
        )
        return self.drops_attached_rules

    def loads(self, project: str) -> bool:
        """A trusted project switches the plugin off, unless the plugin was named on the command line."""
        return any(argument.startswith("--plugin-dir") for argument in _copilot_arguments())

    def needs_rules(self) -> bool:
        """Copilot attaches a rule to a `view` itself, except when an editor drives it."""
        if "COPILOT_AGENT_PROMPT" in os.environ and not _has_own_rule_files(self.cwd):
            return True  # The cloud agent reads no other harness's.
        return self.rules == "deliver" or "--acp" in _copilot_arguments()


class _EditorEvent(Event):
    """From VS Code, which runs the same hooks with the payloads of `nested` and tools of its own."""


def _has_other_rules(root: str, ours: set[str]) -> bool:
    home = os.environ.get("COPILOT_HOME") or os.path.expanduser("~/.copilot")
    if os.environ.get("COPILOT_CUSTOM_INSTRUCTIONS_DIRS") or _names_in(os.path.join(home, "instructions")):
        return True
    names = (name for folder in _RULE_FOLDERS for name in _names_in(os.path.join(root, folder)))
    return any(name.removesuffix(".md").removesuffix(".instructions") not in ours for name in names)


def _has_nested_instructions(root: str, paths: list[str]) -> bool:
    for path in paths:
        folder = os.path.dirname(path)
        while folder:
            if any(os.path.exists(os.path.join(root, folder, name)) for name in _NESTED_INSTRUCTIONS):
                return True
            folder = os.path.dirname(folder)
    return False


def _names_in(folder: str) -> list[str]:
    return os.listdir(folder) if os.path.isdir(folder) else []


def _has_own_rule_files(project: str) -> bool:
    names = _names_in(os.path.join(project, ".skillkit/managed/rules"))
    own = os.path.join(project, ".github/instructions")
    return any(os.path.exists(f"{own}/{name.removesuffix('.md')}.instructions.md") for name in names)


def _copilot_arguments() -> list[str]:
    """Neither the payload nor the environment tells how it was started."""
    import subprocess

    try:
        command = ["ps", "-ww", "-o", "args=", "-p", os.environ[PROCESS_VARIABLE]]
        return subprocess.run(command, capture_output=True, text=True, errors="replace").stdout.split()
    except (KeyError, OSError):
        return []


def parse(payload: dict[str, Any], arguments: list[str]) -> Event | None:
    if "toolName" not in payload and ("hook_event_name" in payload or "hookEventName" in payload):
        return _parse_from_editor(payload, EVENTS[arguments[0]])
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
        _, has_ended, ending = event.output.rpartition("with exit code ")
        code = ending.rstrip().removesuffix(">")
        if has_ended and code.isdecimal():
            event.exit_code = int(code)
    elif event.tool == "skill":
        event.skills = [given["skill"]]
    elif event.prompt:  # a typed /name is already expanded
        event.skills = re.findall(r'<skill-context name="([^"]+)"', event.prompt)
    return event


def _parse_from_editor(payload: dict[str, Any], kind: str) -> Event:
    session = payload.get("session_id") or payload.get("sessionId")
    common = nested.parse({**payload, "hook_event_name": nested.NAMES[kind], "session_id": session})
    event = _EditorEvent(**vars(common))
    given = payload.get("tool_input") or {}
    event.add_arguments(given, _EDITOR_TOOLS)
    if event.tool == "apply_patch":
        event.add_patch(given["input"])
    elif event.standard_tool == "Bash":
        event.command = given["command"]
    elif event.standard_tool == "Read":
        event.reads = [given["filePath"]]
    elif event.standard_tool == "MultiEdit":
        event.writes = [replacement["filePath"] for replacement in given["replacements"]]
    elif event.standard_tool in ("Write", "Edit", "NotebookEdit"):
        event.writes = [given["filePath"]]
    elif event.prompt.startswith("/"):
        event.skills = event.prompt[1:].split()[:1]
    return event


def _reply_to_editor(event: Event, outcome: Outcome) -> dict[str, Any] | None:
    answer = nested.reply(event, outcome)
    if answer and outcome.deny and event.kind == "stop":  # Its versions differ in where they look.
        decision = {"decision": "block", "reason": outcome.deny}
        answer["hookSpecificOutput"] = {"hookEventName": "Stop", **decision}
    elif answer and outcome.permission == "ask":
        answer["hookSpecificOutput"]["permissionDecision"] = "ask"
    return answer


def reply(event: Event, outcome: Outcome) -> dict[str, Any] | None:
    if isinstance(event, _EditorEvent):
        return _reply_to_editor(event, outcome)
    if outcome.deny and event.kind != "before_tool":
        return {"decision": "block", "reason": outcome.deny}
    if outcome.deny:
        return {"permissionDecision": outcome.permission or "deny", "permissionDecisionReason": outcome.deny}
    answer: dict[str, Any] = {
        "additionalContext": outcome.context,
        "permissionDecision": outcome.permission,
        "modifiedArgs": outcome.command and {**(event.arguments or {}), "command": outcome.command},
    }
    if isinstance(event, _Event) and event.drops_attached_rules:
        answer["modifiedResult"] = {
            "resultType": "success",
            "textResultForLlm": event.output,
            "newMessages": [],
        }
    return {key: value for key, value in answer.items() if value} or None


def result_of(payload: dict[str, Any]) -> Any:
    """An editor's payload has none that can be replaced."""
    return payload.get("toolResult")


def with_result(answer: dict[str, Any], result: Any) -> dict[str, Any]:
    return {**answer, "modifiedResult": {**answer.get("modifiedResult", {}), **result}}
