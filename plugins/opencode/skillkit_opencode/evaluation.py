"""OpenCode under `skillkit eval`."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from skillkit.evaluation import (
    Answered,
    Called,
    Evaluator,
    Event,
    Failed,
    Login,
    Spent,
    Trial,
    pick,
    skill_at,
)
from skillkit.headless import Launch

_VARIABLES = ("*_API_KEY", "AWS_*", "AZURE_RESOURCE_NAME", "GOOGLE_*")


class OpenCodeEvaluator(Evaluator):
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
        skills = {"*": "allow", **dict.fromkeys(trial.hidden, "deny")}
        reading = {"read": "allow", "grep": "allow", "glob": "allow", "skill": skills}
        config: dict[str, object] = {
            "snapshot": False,
            "share": "disabled",
            "permission": {"*": "deny", **(reading if trial.tools else {})},
        }
        argv = ["opencode", "run", "--pure", "--format=json", "--title=skillkit"]  # A title saves a request.
        argv += [f"--variant={trial.thinking}"] if trial.thinking else []
        env = {
            "OPENCODE_DISABLE_AUTOUPDATE": "1",
            "OPENCODE_DISABLE_PROJECT_CONFIG": "1",
            "OPENCODE_DISABLE_CLAUDE_CODE": "1",
        }
        if trial.endpoint:
            model = trial.model or "default"
            provider = {
                "npm": "@ai-sdk/openai-compatible",
                "options": {"baseURL": f"{trial.endpoint}/v1", "apiKey": trial.api_key},
                "models": {model: {"reasoning": bool(trial.thinking)}},
            }
            config |= {"enabled_providers": ["endpoint"], "provider": {"endpoint": provider}}
            argv.append(f"--model=endpoint/{model}")
            env |= {"OPENCODE_DISABLE_MODELS_FETCH": "1", "npm_config_offline": "true"}
        elif trial.model:
            argv.append(f"--model={trial.model}")
        return Launch(argv, env | {"OPENCODE_CONFIG_CONTENT": json.dumps(config)})

    def events(self, line: Mapping[str, Any]) -> Iterator[Event]:
        match line:
            case {"type": "tool_use", "part": {"tool": "skill", "state": {"input": {"name": str(name)}}}}:
                yield Called("skill", name)
            case {"type": "tool_use", "part": {"tool": tool, "state": state}}:
                yield Called(tool, skill_at(state.get("input")) if tool == "read" else None)
            case {"type": "text", "part": {"text": text}}:
                yield Answered(text)
            case {"type": "step_finish", "part": {"tokens": used}}:
                yield Spent(used["input"] + sum(used["cache"].values()), used["output"] + used["reasoning"])
            case {"type": "error", "error": error}:
                data = error.get("data", {})
                yield Failed(f"{data.get('statusCode', error['name'])}: {data.get('message', '')}")
