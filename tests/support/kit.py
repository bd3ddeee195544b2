"""A plugin as one is published for Claude Code: a skill, five hooks and a server."""

import json
from pathlib import Path

from support import mcp_server, skill

HOOK = """
import json, os, sys
from pathlib import Path

payload = json.load(sys.stdin)
root, event = Path(os.environ["CLAUDE_PLUGIN_ROOT"]), payload["hook_event_name"]
Path(os.environ["CLAUDE_PLUGIN_DATA"], "touched").write_text("")
with Path(os.environ["CLAUDE_PROJECT_DIR"], "hooks.jsonl").open("a") as log:
    print(json.dumps(payload), file=log)


def answer(**fields):
    print(json.dumps({"hookSpecificOutput": {"hookEventName": event, **fields}}))


if event == "SessionStart":
    answer(additionalContext="START-" + (root / "skills/plan/SKILL.md").read_text().split()[-1])
elif event == "UserPromptSubmit":
    print("PROMPT-SEEN-" + payload["prompt"].split()[0])
elif event == "PreToolUse" and "forbidden" in payload["tool_input"]["content"]:
    answer(permissionDecision="deny", permissionDecisionReason="WRITE-DENIED")
elif event == "PostToolUse":
    answer(additionalContext="WROTE-" + Path(payload["tool_input"]["file_path"]).read_text().strip())
elif event == "Stop" and not payload["stop_hook_active"]:
    print(json.dumps({"decision": "block", "reason": "KEEP-GOING"}))
"""


def command(text, matcher=None, **fields):
    """One group of a hooks file."""
    group = {"hooks": [{"type": "command", "command": text, **fields}]}
    return group if matcher is None else {"matcher": matcher, **group}


def plugin(hooks=None, files=(), name="kit", **manifest):
    """A plugin's files. `hooks` has one group, or a list of them, by event."""
    found = {".claude-plugin/plugin.json": json.dumps({"name": name, **manifest}), **dict(files)}
    if hooks:
        groups = {event: group if isinstance(group, list) else [group] for event, group in hooks.items()}
        found["hooks/hooks.json"] = json.dumps({"hooks": groups})
    return found


_RUN = 'python3 "${CLAUDE_PLUGIN_ROOT}/hooks/hook.py"'
_SERVER = {
    "command": "python3",
    "args": ["${CLAUDE_PLUGIN_ROOT}/server.py"],
    "env": {"ECHO_SECRET": "${KIT_UNSET:-SERVER-DEFAULT}"},
}
KIT = plugin(
    {
        "SessionStart": command(_RUN, "startup|clear"),
        "UserPromptSubmit": command(_RUN, ""),
        "PreToolUse": command(_RUN, "Write"),
        "PostToolUse": command(_RUN, "Write|Edit"),
        "Stop": command(_RUN),
    },
    {
        **skill("plan", "The last word: FROM-SKILL\n", description="PLAN-DESCRIPTION"),
        "hooks/hook.py": HOOK,
        "server.py": Path(mcp_server.__file__).read_text(encoding="utf-8"),
        ".mcp.json": json.dumps({"mcpServers": {"near": _SERVER}}),
    },
)
