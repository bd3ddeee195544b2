"""Running Claude Code without a UI."""

import json
from collections.abc import Iterator

from skillkit import headless
from skillkit.headless import Action, Copy, Headless, Launch, Omit, Run, ToolCall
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
        options = ["--output-format=stream-json", "--verbose", f"--settings={json.dumps(_SETTINGS)}"]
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
        keys = list(_CREDENTIAL_KEYS)
        if not copy.allow_code:
            keys += _RUNNING_KEYS
            yield Omit(".mcp.json")
        for path in (".claude/settings.json", ".claude/settings.local.json"):
            yield from (Omit(path, (key,)) for key in keys)

    def evaluator(self) -> ClaudeEvaluator:
        return ClaudeEvaluator()

    def tool_calls(self, action: Action, run: Run) -> list[ToolCall]:
        match action:
            case headless.Read(path):
                return [ToolCall("Read", {"file_path": str(run.project / path)})]
            case headless.Write(path, text):
                return [ToolCall("Write", {"file_path": str(run.project / path), "content": text})]
            case headless.Edit(path, old, new):
                change = {"old_string": old, "new_string": new}
                return [ToolCall("Edit", {"file_path": str(run.project / path), **change})]
            case headless.Shell(command):
                return [ToolCall("Bash", {"command": command})]
            case headless.LoadSkill(name):
                return [ToolCall("Skill", {"skill": name})]
            case headless.Delegate(agent, prompt):
                task = {"subagent_type": agent, "prompt": prompt, "description": "Delegate"}
                return [ToolCall("Agent", {**task, "run_in_background": False})]
            case headless.CallMcp(server, tool, arguments):
                return [ToolCall(f"mcp__{server}__{tool}", arguments)]
