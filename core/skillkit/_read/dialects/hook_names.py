"""The events, types and keys of hooks files. Harnesses add to them, so an unknown one is no error."""

from collections.abc import Collection

_SAME_IN_CLAUDE = """
    sessionStart sessionEnd preToolUse postToolUse postToolUseFailure postToolBatch stop stopFailure
    subagentStart subagentStop preCompact postCompact permissionRequest permissionDenied notification setup
    worktreeCreate worktreeRemove messageDisplay instructionsLoaded userPromptExpansion taskCreated
    taskCompleted teammateIdle configChange cwdChanged fileChanged directoryAdded elicitation
    elicitationResult
"""
CLAUDE_EVENTS = {event: event[0].upper() + event[1:] for event in _SAME_IN_CLAUDE.split()}
"""By their names in Cursor's spelling."""
CLAUDE_EVENTS["beforeSubmitPrompt"] = "UserPromptSubmit"
COPILOT_EVENTS = {
    "beforeSubmitPrompt": "userPromptSubmitted",
    "stop": "agentStop",
    "afterError": "errorOccurred",
    "userPromptExpansion": "userPromptTransformed",
}
"""Those that it does not spell as Cursor does."""
_ONLY_IN_CURSOR = """
    beforeShellExecution afterShellExecution beforeMCPExecution afterMCPExecution beforeReadFile
    afterFileEdit afterAgentResponse afterAgentThought beforeTabFileRead afterTabFileEdit workspaceOpen
"""
CURSOR_ONLY_EVENTS = _ONLY_IN_CURSOR.split()
_IN_GEMINI = """
    SessionStart SessionEnd BeforeAgent AfterAgent BeforeModel AfterModel BeforeToolSelection BeforeTool
    AfterTool PreCompress Notification
"""
_EVENTS = {
    "copilot": [*CLAUDE_EVENTS, *COPILOT_EVENTS.values()],
    "cursor": [*CLAUDE_EVENTS, *CURSOR_ONLY_EVENTS],
    "gemini": _IN_GEMINI.split(),
}

HANDLER_TYPES = ("command", "prompt", "agent", "http", "mcp_tool")
GROUP_KEYS = ("matcher", "hooks")
_HANDLER_KEYS = """
    type command commandWindows args shell bash powershell cwd env if matcher timeout timeoutSec async
    asyncRewake statusMessage prompt
"""
HANDLER_KEYS = _HANDLER_KEYS.split()
_LEAST_LIKENESS = 0.8


def events_of(dialect: str) -> list[str]:
    return _EVENTS.get(dialect) or list(CLAUDE_EVENTS.values())


def meant(name: str, known: Collection[str]) -> str:
    """The known name of which `name` seems to be a misspelling, or nothing."""
    if name in known:
        return ""
    from difflib import get_close_matches

    by_lowercase = {other.lower(): other for other in known}
    close = get_close_matches(name.strip().lower(), by_lowercase, n=1, cutoff=_LEAST_LIKENESS)
    return by_lowercase[close[0]] if close else ""
