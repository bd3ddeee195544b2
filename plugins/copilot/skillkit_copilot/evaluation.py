"""Running the Copilot CLI for `skillkit eval`. Its events hold no token counts."""

import json
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from skillkit import evaluation
from skillkit.evaluation import Evaluator, Event, Login, Trial, pick, skill_at
from skillkit.headless import Launch

_VARIABLES = (
    "COPILOT_GITHUB_TOKEN",
    "GH_TOKEN",
    "GITHUB_TOKEN",
    "GH_HOST",
    "COPILOT_GH_HOST",
    "COPILOT_OFFLINE",
    "COPILOT_PROVIDER_*",
    "DBUS_SESSION_BUS_ADDRESS",  # the way to the keyring on Linux
)
_TOOLS = {"write": "create,edit,apply_patch", "shell": "bash,read_bash,powershell,read_powershell"}


class CopilotEvaluator(Evaluator):
    has_listing_budget = True
    extra_tools = tuple(_TOOLS)

    def login(self, folder: Path) -> Login:
        account = pick(folder / "config.json", "loggedInUsers", "lastLoggedInUser", "copilotTokens")
        return Login(
            links={"Library/Keychains": Path.home() / "Library/Keychains"},
            files={".copilot/config.json": json.dumps(account)},
            variables=_VARIABLES,
            model=os.environ.get("COPILOT_MODEL") or pick(folder / "settings.json", "model").get("model"),
        )

    def launch(self, trial: Trial) -> Launch:
        tools = ",".join(["view,grep,rg,glob,skill", *(_TOOLS[name] for name in trial.extra_tools)])
        argv = [
            "copilot",
            "--output-format=json",
            "--no-auto-update",
            "--no-ask-user",
            "--no-custom-instructions",
            "--no-remote-export",
            "--disable-builtin-mcps",
            # It has no option for no tools, but a list that names none of them has that effect.
            f"--available-tools={tools if trial.tools else 'none'}",
            *(f"--allow-tool={name}" for name in trial.extra_tools),
        ]
        if trial.thinking:
            argv.append(f"--reasoning-effort={trial.thinking}")
        env = {"COPILOT_PKG_CACHE_HOME": str(trial.cache / "copilot")}
        if trial.model or trial.endpoint:
            env["COPILOT_MODEL"] = trial.model or "default"
        if trial.listing_budget:
            env["SKILL_CHAR_BUDGET"] = str(trial.listing_budget)
        if trial.endpoint:
            env |= {
                "COPILOT_OFFLINE": "true",
                "COPILOT_PROVIDER_BASE_URL": f"{trial.endpoint}/v1",
                "COPILOT_PROVIDER_API_KEY": trial.api_key,
            }
        return Launch(argv, env)

    def events(self, line: Mapping[str, Any]) -> Iterator[Event]:
        match line:
            case {"type": "assistant.message", "data": {"toolRequests": [_, *_] as calls}}:
                yield from map(_call, calls)
            case {"type": "assistant.message", "data": {"content": text}}:
                yield evaluation.Answered(text)
            case {"type": "session.error", "data": {"message": message}}:
                yield evaluation.Failed(message)


def _call(request: Mapping[str, Any]) -> evaluation.Called:
    match request:
        case {"name": "skill", "arguments": {"skill": str(name)}}:
            return evaluation.Called("skill", name)
        case {"name": "view", "arguments": {"path": path}}:
            return evaluation.Called("view", skill_at(path))
    return evaluation.Called(request["name"])
