"""Running Pi for `skillkit eval`."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from skillkit import evaluation
from skillkit.evaluation import Evaluator, Event, Login, Trial, pick, skill_at
from skillkit.headless import Launch

_FOLDER = ".pi/agent"
_VARIABLES = (
    "*_API_KEY",
    "ANTHROPIC_*",
    "AWS_*",
    "AZURE_OPENAI_*",
    "CLOUDFLARE_ACCOUNT_ID",
    "CLOUDFLARE_GATEWAY_ID",
    "COPILOT_GITHUB_TOKEN",
    "GOOGLE_*",
    "HF_TOKEN",
)
_TOOLS = {"write": "write,edit", "shell": "bash"}


def models_json(name: str, endpoint: str, api_key: str, model: Mapping[str, object]) -> str:
    """The text of a models.json with one provider, an OpenAI-compatible endpoint."""
    url = f"{endpoint}/v1"
    provider = {"baseUrl": url, "api": "openai-completions", "apiKey": api_key, "models": [model]}
    return json.dumps({"providers": {name: provider}})


class PiEvaluator(Evaluator):
    thinking_levels = ("off", "minimal", "low", "medium", "high", "xhigh", "max")
    extra_tools = tuple(_TOOLS)

    def login(self, folder: Path) -> Login:
        settings = pick(folder / "settings.json", "defaultProvider", "defaultModel", "httpProxy")
        models = json.dumps(pick(folder / "models.json", "providers") or {"providers": {}})
        provider, model = settings.get("defaultProvider"), settings.get("defaultModel")
        return Login(
            links={f"{_FOLDER}/auth.json": folder / "auth.json"},
            files={f"{_FOLDER}/settings.json": json.dumps(settings), f"{_FOLDER}/models.json": models},
            variables=(*_VARIABLES, *re.findall(r"\$\{?(\w+)", models)),
            model=f"{provider}/{model}" if provider and model else model or None,
        )

    def launch(self, trial: Trial) -> Launch:
        argv = ["pi", "--mode", "json", "--no-session", "--no-extensions", "--no-mcp", "--no-context-files"]
        # The workspace is not trusted, so the skills are all that Pi takes from it.
        argv += ["--no-approve", "--no-skills"]
        if (trial.workspace / self.skills_folder).is_dir():
            argv += ["--skill", self.skills_folder]
        tools = ",".join(["read,grep,find,ls", *(_TOOLS[name] for name in trial.extra_tools)])
        argv += ["--tools", tools] if trial.tools else ["--no-tools"]
        if trial.thinking:
            argv += ["--thinking", trial.thinking]
        files = {}
        if trial.endpoint:
            model = trial.model or "default"
            entry = {"id": model, "reasoning": bool(trial.thinking)}
            # The key goes by a variable, since Pi would run a literal one that starts with `!`.
            files[f"{_FOLDER}/models.json"] = models_json("endpoint", trial.endpoint, "$ENDPOINT_KEY", entry)
            argv += ["--provider", "endpoint", "--model", model]
        elif trial.model:
            argv += ["--model", trial.model]
        env = {
            "PI_OFFLINE": "1",
            "ENDPOINT_KEY": trial.api_key,
            "NODE_COMPILE_CACHE": str(trial.cache / "pi"),
        }
        return Launch(argv, env, files)

    def events(self, line: Mapping[str, Any]) -> Iterator[Event]:
        """Pi exits with 0 whatever the model's server says, so only a message tells of a failure."""
        message = line.get("message", {})
        if line.get("type") != "message_end" or message.get("role") != "assistant":
            return
        usage, blocks = message["usage"], message["content"]
        yield evaluation.Spent(usage["input"] + usage["cacheRead"] + usage["cacheWrite"], usage["output"])
        if message["stopReason"] in ("error", "aborted"):
            yield evaluation.Failed(message.get("errorMessage") or message["stopReason"])
        elif calls := [block for block in blocks if block["type"] == "toolCall"]:
            for call in calls:
                skill = skill_at(call["arguments"]) if call["name"] == "read" else None
                yield evaluation.Called(call["name"], skill)
        else:
            yield evaluation.Answered("\n".join(block["text"] for block in blocks if block["type"] == "text"))
