"""Claude Code without a UI."""

import json
from collections.abc import Iterator

from skillkit.headless import (
    Action,
    CallMcp,
    Copy,
    Delegate,
    Edit,
    Headless,
    Launch,
    LoadSkill,
    Omit,
    Read,
    Run,
    Shell,
    ToolCall,
    Write,
)
from skillkit_claude import listing
from skillkit_claude.evaluation import ClaudeEvaluator

_ALLOW = {"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "allow"}}
_SETTINGS = {
    "permissions": {"allow": ["Read", "Write", "Edit", "Bash", "Skill", "Agent"]},
    # No permission rule covers every MCP server. A denial by another hook still wins.
    "hooks": {
        "PreToolUse": [
            {"matcher": "mcp__.*", "hooks": [{"type": "command", "command": f"echo '{json.dumps(_ALLOW)}'"}]}
        ]
    },
}
_CREDENTIAL_KEYS = ("env", "apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "otelHeadersHelper")
_RUNNING_KEYS = ("hooks", "statusLine", "enabledPlugins", "extraKnownMarketplaces")


class ClaudeHeadless(Headless):
    executable = "claude"
    tested_version = "2.1.358"

    def launch(self, run: Run) -> Launch:
        """Print mode has no trust step, so `run.trusted` changes nothing."""
        prompt = f"/{run.command} {run.prompt}" if run.command else run.prompt
        options = [
            "--output-format=stream-json",
            "--verbose",
            f"--settings={json.dumps(_SETTINGS)}",
        ]
        return Launch(
            [self.executable, "--print", *options, "--", prompt],
            env={
                "ANTHROPIC_BASE_URL": run.endpoint,
                "ANTHROPIC_API_KEY": run.api_key,
                "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
                "CLAUDE_CODE_MAX_RETRIES": "0",
            },
        )

    def listed_skills(self, request: str) -> list[tuple[str, str]]:
        return listing.parse(request)

    def disarm(self, copy: Copy) -> Iterator[Omit]:
        for path in (".claude/settings.json", ".claude/settings.local.json"):
            yield from (
                Omit(path, (key,)) for key in _CREDENTIAL_KEYS + _RUNNING_KEYS * (not copy.allow_code)
            )
        if not copy.allow_code:
            yield Omit(".mcp.json")

    def evaluator(self) -> ClaudeEvaluator:
        return ClaudeEvaluator()

    def tool_calls(self, action: Action, run: Run) -> list[ToolCall]:
        match action:
            case Read(path):
                return [ToolCall("Read", {"file_path": str(run.project / path)})]
            case Write(path, text):
                return [ToolCall("Write", {"file_path": str(run.project / path), "content": text})]
            case Edit(path, old, new):
                change = {"old_string": old, "new_string": new}
                return [ToolCall("Edit", {"file_path": str(run.project / path), **change})]
            case Shell(command):
                return [ToolCall("Bash", {"command": command})]
            case LoadSkill(name):
                return [ToolCall("Skill", {"skill": name})]
            case Delegate(agent, prompt):
                task = {"subagent_type": agent, "prompt": prompt, "description": "Delegate"}
                return [ToolCall("Agent", {**task, "run_in_background": False})]
            case CallMcp(server, tool, arguments):
                return [ToolCall(f"mcp__{server}__{tool}", arguments)]
