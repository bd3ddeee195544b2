"""Running the Copilot CLI without a UI."""

import json
import re
from collections.abc import Generator, Iterator
from functools import partial
from typing import Any

from skillkit import headless
from skillkit.headless import Action, Copy, Headless, Launch, Omit, Run, ToolCall, tagged_skills
from skillkit_copilot.evaluation import CopilotEvaluator

_SETTINGS_FOLDERS = (".claude", ".github/copilot")  # Copilot itself reads both.
_RUNNING_KEYS = ("hooks", "enabledPlugins", "extraKnownMarketplaces")
_CODE_FILES = (".mcp.json", ".github/mcp.json", ".github/lsp.json", ".github/hooks/*", ".github/extensions")


class CopilotHeadless(Headless):
    executable = "copilot"
    tested_version = "1.0.102"

    def launch(self, run: Run) -> Launch:
        argv = [self.executable, "--allow-all", "--no-auto-update"]
        env = {
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_BASE_URL": f"{run.endpoint}/v1",
            "COPILOT_PROVIDER_API_KEY": run.api_key,
            "COPILOT_MODEL": "mock",
            "COPILOT_PKG_CACHE_HOME": str(run.cache / "copilot"),
        }
        # --trust-folder only works with --prompt, and from a subfolder it does not cover the project.
        trusted = [str(run.project)] if run.trusted else []
        files = {".copilot/config.json": json.dumps({"trustedFolders": trusted})}
        if run.command:  # --prompt would send it unexpanded
            return Launch([*argv, "--acp"], env, files, partial(_invoke, run))
        if run.trusted and run.cwd == run.project:
            argv.append("--trust-folder")  # for when COPILOT_HOME moves that file
        return Launch([*argv, "--output-format=json", f"--prompt={run.prompt}"], env, files)

    def listed_skills(self, request: str) -> list[tuple[str, str]]:
        skills = tagged_skills(request)
        if names_only := re.search(r"Additional skills available \(invoke by name\): (.*)", request):
            skills += [(name, "") for name in names_only[1].split(", ")]
        return skills

    def disarm(self, copy: Copy) -> Iterator[Omit]:
        if copy.allow_code:
            return
        yield from map(Omit, copy.foreign(*_CODE_FILES))
        for folder in _SETTINGS_FOLDERS:
            for name in ("settings.json", "settings.local.json"):
                yield from (Omit(f"{folder}/{name}", (key,)) for key in _RUNNING_KEYS)

    def evaluator(self) -> CopilotEvaluator:
        return CopilotEvaluator()

    def tool_calls(self, action: Action, run: Run) -> list[ToolCall]:
        match action:
            case headless.Read(path):
                return [ToolCall("view", {"path": str(run.project / path)})]
            case headless.Write(path, text):
                return [ToolCall("create", {"path": str(run.project / path), "file_text": text})]
            case headless.Edit(path, old, new):
                return [ToolCall("edit", {"path": str(run.project / path), "old_str": old, "new_str": new})]
            case headless.Shell(command):
                return [ToolCall("bash", {"command": command, "description": "Run a command"})]
            case headless.LoadSkill(name):
                return [ToolCall("skill", {"skill": name})]
            case headless.Delegate(agent, prompt):
                task = {"agent_type": agent, "prompt": prompt, "name": "task", "description": "Delegate"}
                return [ToolCall("task", {**task, "mode": "sync"})]
            case headless.CallMcp(server, tool, arguments):
                return [ToolCall(f"{server}-{tool}", arguments)]


def _invoke(run: Run, output: Iterator[str]) -> Iterator[str]:
    """Send a slash command as an editor would, over the Agent Client Protocol."""
    yield from _call(output, "initialize", protocolVersion=1, clientCapabilities={})
    session = yield from _call(output, "session/new", cwd=str(run.cwd), mcpServers=[])
    if session:
        prompt = [{"type": "text", "text": f"/{run.command} {run.prompt}"}]
        yield from _call(output, "session/prompt", sessionId=session["sessionId"], prompt=prompt)


def _call(output: Iterator[str], method: str, **params: object) -> Generator[str, None, Any]:
    """Send one JSON-RPC request and return its result, or None if it failed."""
    yield json.dumps({"jsonrpc": "2.0", "id": method, "method": method, "params": params})
    messages = (json.loads(line) for line in output if line.startswith("{"))
    return next((message.get("result") for message in messages if message.get("id") == method), None)
