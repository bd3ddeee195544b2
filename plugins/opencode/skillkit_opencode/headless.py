"""Running OpenCode without a UI."""

import json
from collections.abc import Iterator

from skillkit import headless
from skillkit.headless import Action, Copy, Headless, Launch, Omit, Run, ToolCall, tagged_skills
from skillkit_opencode.evaluation import OFFLINE, OpenCodeEvaluator, provider_config

_CREDENTIAL_KEYS = ("provider", "small_model", "share")
_RUNNING_KEYS = ("mcp", "plugin", "lsp", "formatter")
_CONFIG_FILES = ("opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc")
_CODE_FILES = (".opencode/plugin/*", ".opencode/plugins/*", ".opencode/tool/*", ".opencode/tools/*")


class OpenCodeHeadless(Headless):
    executable = "opencode"
    tested_version = "1.19.5"

    def launch(self, run: Run) -> Launch:
        """OpenCode has no trust step, so `run.trusted` changes nothing."""
        config = {"model": "mock/mock", "snapshot": False}
        config |= provider_config("mock", run.endpoint, run.api_key, {"mock": {}})
        options = ["--auto", "--format=json", "--title=skillkit"]
        if run.command:
            options.append(f"--command={run.command}")
        words = run.prompt.split(" ")  # It would put quotes around an argument that holds a space.
        env = {"OPENCODE_CONFIG_CONTENT": json.dumps(config), "OPENCODE_DISABLE_AUTOUPDATE": "1", **OFFLINE}
        return Launch([self.executable, "run", *options, "--", *words], env)

    def listed_skills(self, request: str) -> list[tuple[str, str]]:
        return tagged_skills(request)

    def disarm(self, copy: Copy) -> Iterator[Omit]:
        keys = list(_CREDENTIAL_KEYS)
        if not copy.allow_code:
            keys += _RUNNING_KEYS
            yield from map(Omit, copy.foreign(*_CODE_FILES))
        for path in _CONFIG_FILES:
            yield from (Omit(path, (key,)) for key in keys)

    def evaluator(self) -> OpenCodeEvaluator:
        return OpenCodeEvaluator()

    def tool_calls(self, action: Action, run: Run) -> list[ToolCall]:
        match action:
            case headless.Read(path):
                return [ToolCall("read", {"filePath": str(run.project / path)})]
            case headless.Write(path, text):
                return [ToolCall("write", {"filePath": str(run.project / path), "content": text})]
            case headless.Edit(path, old, new):
                change = {"oldString": old, "newString": new}
                return [ToolCall("edit", {"filePath": str(run.project / path), **change})]
            case headless.Shell(command):
                return [ToolCall("bash", {"command": command, "description": "Run a command"})]
            case headless.LoadSkill(name):
                return [ToolCall("skill", {"name": name})]
            case headless.Delegate(agent, prompt):
                task = {"subagent_type": agent, "prompt": prompt, "description": "Delegate"}
                return [ToolCall("task", task)]
            case headless.CallMcp(server, tool, arguments):
                return [ToolCall(f"{server}_{tool}", arguments)]
