"""OpenCode without a UI."""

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
    tagged_skills,
)
from skillkit_opencode.evaluation import OpenCodeEvaluator

_CREDENTIAL_KEYS = ("provider", "small_model", "share")
_RUNNING_KEYS = ("mcp", "plugin", "lsp", "formatter")
_CODE = [f".opencode/{folder}/*" for folder in ("plugin", "plugins", "tool", "tools")]


class OpenCodeHeadless(Headless):
    executable = "opencode"
    tested_version = "1.19.5"

    def launch(self, run: Run) -> Launch:
        """OpenCode has no trust step, so `run.trusted` changes nothing."""
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{run.endpoint}/v1", "apiKey": run.api_key},
            "models": {"mock": {}},
        }
        config = {
            "model": "mock/mock",
            "enabled_providers": ["mock"],
            "provider": {"mock": provider},
            "snapshot": False,
        }
        options = ["--auto", "--format=json", "--title=skillkit"]
        if run.command:
            options.append(f"--command={run.command}")
        words = run.prompt.split(" ")  # It would put quotes around an argument that holds a space.
        return Launch(
            [self.executable, "run", *options, "--", *words],
            env={
                "OPENCODE_CONFIG_CONTENT": json.dumps(config),
                "OPENCODE_DISABLE_AUTOUPDATE": "1",
                "OPENCODE_DISABLE_MODELS_FETCH": "1",
                # Or start-up waits a minute for a package that plugins may use.
                "npm_config_offline": "true",
            },
        )

    def listed_skills(self, request: str) -> list[tuple[str, str]]:
        return tagged_skills(request)

    def disarm(self, copy: Copy) -> Iterator[Omit]:
        for path in (f"{folder}opencode.json{c}" for folder in ("", ".opencode/") for c in ("", "c")):
            yield from (
                Omit(path, (key,)) for key in _CREDENTIAL_KEYS + _RUNNING_KEYS * (not copy.allow_code)
            )
        if not copy.allow_code:
            yield from map(Omit, copy.foreign(*_CODE))

    def evaluator(self) -> OpenCodeEvaluator:
        return OpenCodeEvaluator()

    def tool_calls(self, action: Action, run: Run) -> list[ToolCall]:
        match action:
            case Read(path):
                return [ToolCall("read", {"filePath": str(run.project / path)})]
            case Write(path, text):
                return [ToolCall("write", {"filePath": str(run.project / path), "content": text})]
            case Edit(path, old, new):
                change = {"oldString": old, "newString": new}
                return [ToolCall("edit", {"filePath": str(run.project / path), **change})]
            case Shell(command):
                return [ToolCall("bash", {"command": command, "description": "Run a command"})]
            case LoadSkill(name):
                return [ToolCall("skill", {"name": name})]
            case Delegate(agent, prompt):
                return [
                    ToolCall("task", {"subagent_type": agent, "prompt": prompt, "description": "Delegate"})
                ]
            case CallMcp(server, tool, arguments):
                return [ToolCall(f"{server}_{tool}", arguments)]
