"""Running OpenCode for `skillkit eval`."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from skillkit import evaluation
from skillkit.evaluation import Evaluator, Event, Login, Trial, pick, skill_at
from skillkit.headless import Launch

_VARIABLES = ("*_API_KEY", "AWS_*", "AZURE_RESOURCE_NAME", "GOOGLE_*")
_PERMISSIONS = {"write": "edit", "shell": "bash"}
# Without npm_config_offline, start-up waits a minute for a package that plugins may use.
OFFLINE = {"OPENCODE_DISABLE_MODELS_FETCH": "1", "npm_config_offline": "true"}


def provider_config(name: str, endpoint: str, api_key: str, models: Mapping[str, object]) -> dict[str, Any]:
    """The settings that make an OpenAI-compatible endpoint the only provider."""
    options = {"baseURL": f"{endpoint}/v1", "apiKey": api_key}
    provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": models}
    return {"enabled_providers": [name], "provider": {name: provider}}


class OpenCodeEvaluator(Evaluator):
    extra_tools = tuple(_PERMISSIONS)

    def login(self, folder: Path) -> Login:
        settings: dict[str, Any] = {}
        for name in ("opencode.json", "opencode.jsonc"):
            settings |= pick(folder / name, "model", "provider")
        text = json.dumps(settings)
        data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share")
        return Login(
            links={".local/share/opencode/auth.json": data / "opencode/auth.json"},
            files={".config/opencode/opencode.json": text},
            variables=(*_VARIABLES, *re.findall(r"\{env:(\w+)\}", text)),
            model=settings.get("model"),
        )

    def launch(self, trial: Trial) -> Launch:
        permission: dict[str, object] = {"*": "deny"}
        if trial.tools:
            skills = {"*": "allow", **dict.fromkeys(trial.hidden, "deny")}
            permission |= {"read": "allow", "grep": "allow", "glob": "allow", "skill": skills}
            permission |= {_PERMISSIONS[name]: "allow" for name in trial.extra_tools}
        config = {"snapshot": False, "share": "disabled", "permission": permission}
        argv = ["opencode", "run", "--pure", "--format=json", "--title=skillkit"]  # A title saves a request.
        if trial.thinking:
            argv.append(f"--variant={trial.thinking}")
        env = {
            "OPENCODE_DISABLE_AUTOUPDATE": "1",
            "OPENCODE_DISABLE_PROJECT_CONFIG": "1",
            "OPENCODE_DISABLE_CLAUDE_CODE": "1",
        }
        if trial.endpoint:
            model = trial.model or "default"
            models = {model: {"reasoning": bool(trial.thinking)}}
            config |= provider_config("endpoint", trial.endpoint, trial.api_key, models)
            argv.append(f"--model=endpoint/{model}")
            env |= OFFLINE
        elif trial.model:
            argv.append(f"--model={trial.model}")
        return Launch(argv, env | {"OPENCODE_CONFIG_CONTENT": json.dumps(config)})

    def events(self, line: Mapping[str, Any]) -> Iterator[Event]:
        match line:
            case {"type": "tool_use", "part": {"tool": "skill", "state": {"input": {"name": str(name)}}}}:
                yield evaluation.Called("skill", name)
            case {"type": "tool_use", "part": {"tool": tool, "state": state}}:
                yield evaluation.Called(tool, skill_at(state.get("input")) if tool == "read" else None)
            case {"type": "text", "part": {"text": text}}:
                yield evaluation.Answered(text)
            case {"type": "step_finish", "part": {"tokens": used}}:
                input_tokens = used["input"] + sum(used["cache"].values())
                yield evaluation.Spent(input_tokens, used["output"] + used["reasoning"])
            case {"type": "error", "error": error}:
                data = error.get("data", {})
                yield evaluation.Failed(f"{data.get('statusCode', error['name'])}: {data.get('message', '')}")
