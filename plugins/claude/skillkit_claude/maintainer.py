"""The command that runs Claude Code to maintain living rules."""

import json

from skillkit import Maintainer, Runtime

# Given on the command line, the guard needs no trust. Exit 2 refuses the call if Python fails.
_GUARD = {
    "type": "command",
    "command": Runtime.maintainer_guard("claude", root_variable="CLAUDE_PROJECT_DIR"),
}
_SETTINGS = {
    "disableAllHooks": False,
    "hooks": {"PreToolUse": [{"matcher": "Write|Edit", "hooks": [_GUARD]}]},
}

MAINTAINER = Maintainer(
    [
        "claude",
        "--print",
        "--tools=Read,Grep,Glob,Edit,Write",
        "--strict-mcp-config",
        "--permission-mode=acceptEdits",
        "--no-session-persistence",
        f"--settings={json.dumps(_SETTINGS)}",
    ],
    env={"CLAUDECODE": "", "CLAUDE_CODE_SIMPLE": ""},  # it is no nested session, and must run hooks
)
