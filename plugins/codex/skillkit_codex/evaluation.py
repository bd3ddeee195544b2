"""Running Codex for `skillkit eval`. It reads files with its shell, so its sandbox must forbid writing."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from skillkit import evaluation
from skillkit.evaluation import Evaluator, Event, Login, Trial, pick, skills_at
from skillkit.formats import toml_text, toml_value
from skillkit.headless import Launch
from skillkit_codex.listing import CHARACTERS_PER_TOKEN

_FEATURES_OFF = """
    apps browser_use computer_use goals hooks image_generation multi_agent omit_skill_descriptions plugins
    sleep_tool unbounded_connection_retries
"""


class CodexEvaluator(Evaluator):
    has_listing_budget = True
    extra_tools = ("write", "shell")

    def login(self, folder: Path) -> Login:
        keys = ("model", "model_provider", "model_providers", "openai_base_url")
        settings = pick(folder / "config.toml", *keys)
        variables = ["CODEX_API_KEY", "OPENAI_*"]
        for provider in settings.get("model_providers", {}).values():
            names = (provider.get("env_key"), *provider.get("env_http_headers", {}).values())
            variables += [name for name in names if name]
        return Login(
            links={".codex/auth.json": folder / "auth.json"},
            files={".codex/config.toml": toml_text(settings)},
            variables=variables,
            model=settings.get("model"),
        )

    def launch(self, trial: Trial) -> Launch:
        features_off = _FEATURES_OFF.split()
        if not trial.tools:
            features_off += ["shell_tool", "view_image"]
        settings: dict[str, object] = {
            "approval_policy": "never",
            "web_search": "disabled",
            "agents.enabled": False,
            "analytics.enabled": False,
            "skills.bundled.enabled": False,
            "skills.config": [{"name": name, "enabled": False} for name in trial.hidden],
            "tools.experimental_request_user_input.enabled": False,
            "model": trial.model,
            "model_reasoning_effort": trial.thinking,
            **{f"features.{name}": False for name in features_off},
        }
        if trial.listing_budget:
            settings["skills.max_context_tokens"] = max(1, trial.listing_budget // CHARACTERS_PER_TOKEN)
        if trial.endpoint:
            settings |= {
                "model_provider": "endpoint",
                "model_providers.endpoint.name": "endpoint",
                "model_providers.endpoint.base_url": f"{trial.endpoint}/v1",
                "model_providers.endpoint.env_key": "ENDPOINT_KEY",
                "model_providers.endpoint.stream_max_retries": 2,
            }
        sandbox = "workspace-write" if trial.extra_tools else "read-only"
        argv = ["codex", "exec", "--json", "--ephemeral", "--skip-git-repo-check", f"--sandbox={sandbox}"]
        for key, value in settings.items():
            if value is not None:
                argv.append(f"--config={key}={toml_value(value)}")
        return Launch([*argv, "-"], {"ENDPOINT_KEY": trial.api_key})

    def events(self, line: Mapping[str, Any]) -> Iterator[Event]:
        match line:
            case {"type": "item.started", "item": {"type": "command_execution", "command": command}}:
                loads = [evaluation.Called("shell", skill) for skill in skills_at(command)]
                yield from loads or [evaluation.Called("shell")]
            case {"type": "item.completed", "item": {"type": "agent_message", "text": text}}:
                yield evaluation.Answered(text)
            case {"type": "turn.completed", "usage": usage}:
                yield evaluation.Spent(usage["input_tokens"], usage["output_tokens"])
            case {"type": "turn.failed", "error": {"message": message}}:
                yield evaluation.Failed(message)
