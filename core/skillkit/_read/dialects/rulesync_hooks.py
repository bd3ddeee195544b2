"""rulesync's hooks file. Its events have Cursor's names, and a tool's section replaces whole events."""

from pathlib import Path
from typing import Any

from skillkit._read.dialects.rulesync_targets import HARNESSES
from skillkit._read.dialects.tool_tree import ToolTree, listed, table
from skillkit._read.dialects.tree_hooks import add_hooks

_SAME_IN_CLAUDE = """
    sessionStart sessionEnd preToolUse postToolUse postToolUseFailure postToolBatch stop stopFailure
    subagentStart subagentStop preCompact postCompact permissionRequest permissionDenied notification setup
    worktreeCreate worktreeRemove messageDisplay instructionsLoaded userPromptExpansion taskCreated
    taskCompleted teammateIdle configChange cwdChanged fileChanged directoryAdded elicitation
    elicitationResult
"""
_CLAUDE_EVENTS = {event: event[0].upper() + event[1:] for event in _SAME_IN_CLAUDE.split()}
_CLAUDE_EVENTS["beforeSubmitPrompt"] = "UserPromptSubmit"
_COPILOT_EVENTS = {
    "beforeSubmitPrompt": "userPromptSubmitted",
    "stop": "agentStop",
    "afterError": "errorOccurred",
    "userPromptExpansion": "userPromptTransformed",
}
_ONLY_IN_CURSOR = """
    beforeShellExecution afterShellExecution beforeMCPExecution afterMCPExecution beforeReadFile
    afterFileEdit afterAgentResponse afterAgentThought beforeTabFileRead afterTabFileEdit workspaceOpen
"""
_ONLY_IN = dict.fromkeys(_ONLY_IN_CURSOR.split(), "cursor") | {"afterError": "copilot"}
_LABELS = ("name", "description", "enabled")


def read_hooks_file(tree: ToolTree, path: Path) -> None:
    data = tree.read_json(path)
    data.pop("version", None)
    shared = table(data.pop("hooks", None), "`hooks`")
    own: dict[str, dict[str, Any]] = {}
    for tool in sorted(data.keys() & HARNESSES.keys()):
        events = table(table(data.pop(tool), f"`{tool}`").get("hooks"), f"`{tool}.hooks`")
        own.setdefault(HARNESSES[tool], {}).update(events)
    tree.leave_out_settings(path, data)

    for event, definitions in shared.items():
        replaced_in = tuple(harness for harness, events in own.items() if event in events)
        if event in _CLAUDE_EVENTS:
            handlers = _handlers(tree, path, event, definitions)
            add_hooks(tree, path, _CLAUDE_EVENTS[event], handlers, but_not=replaced_in)
        elif event in _ONLY_IN:
            own.setdefault(_ONLY_IN[event], {}).setdefault(event, definitions)
        else:
            tree.source.leave_out(path, f"skillkit cannot deliver hooks on `{event}`")
    for harness, events in own.items():
        for event, definitions in events.items():
            _add_for(harness, tree, path, event, _handlers(tree, path, event, definitions))


def _add_for(harness: str, tree: ToolTree, path: Path, event: str, handlers: list[dict[str, Any]]) -> None:
    if harness == "cursor":
        add_hooks(tree, path, event, handlers, only=harness)
    elif harness == "copilot":
        add_hooks(tree, path, _COPILOT_EVENTS.get(event, event), [*map(_for_copilot, handlers)], only=harness)
    elif event in _CLAUDE_EVENTS or event[:1].isupper():
        add_hooks(tree, path, _CLAUDE_EVENTS.get(event, event), handlers, only=harness)
    else:
        tree.source.leave_out(path, f"skillkit cannot deliver hooks on `{event}`")


def _handlers(tree: ToolTree, path: Path, event: str, definitions: Any) -> list[dict[str, Any]]:
    handlers = []
    for definition in listed(definitions, f"`{event}`"):
        fields = table(definition, f"each hook on `{event}`")
        if fields.get("enabled") is False:
            tree.source.leave_out(path, f"a hook on `{event}` is switched off")
        else:
            handlers.append({"type": "command"} | {k: v for k, v in fields.items() if k not in _LABELS})
    return handlers


def _for_copilot(handler: dict[str, Any]) -> dict[str, Any]:
    shell = "powershell" if handler.get("shell") == "powershell" else "bash"
    names = {"command": shell, "timeout": "timeoutSec"}
    return {names.get(key, key): value for key, value in handler.items() if key != "shell"}
