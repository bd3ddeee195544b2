"""Running Claude Code for `skillkit eval`."""

import json
import os
import sys
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from skillkit import evaluation
from skillkit.evaluation import Evaluator, Event, Login, Trial, pick, skill_at
from skillkit.headless import Launch

_VARIABLES = (
    "ANTHROPIC_*",
    "CLAUDE_CODE_OAUTH_TOKEN",
    "CLAUDE_CODE_USE_BEDROCK",
    "CLAUDE_CODE_USE_FOUNDRY",
    "CLAUDE_CODE_USE_VERTEX",
    "CLAUDE_CODE_SKIP_*_AUTH",
    "CLAUDE_CODE_CLIENT_*",
    "AWS_*",
    "CLOUD_ML_REGION",
    "GOOGLE_APPLICATION_CREDENTIALS",
)
_STORE = "CLAUDE_SECURESTORAGE_CONFIG_DIR"
_SETTINGS = {"disableBundledSkills": True, "disableAllHooks": True, "disableSkillShellExecution": True}
_INPUT_TOKEN_KEYS = ("inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens")
_TOOLS = {"write": "Write,Edit", "shell": "Bash"}
_PERMISSIONS = {"write": "Edit(./**)", "shell": "Bash"}  # A rule for Edit covers Write too.


class ClaudeEvaluator(Evaluator):
    skills_folder = ".claude/skills"
    has_listing_budget = True
    thinking_levels = ("low", "medium", "high", "xhigh", "max")
    extra_tools = tuple(_TOOLS)

    def login(self, folder: Path) -> Login:
        """Point it at the user's credentials. They are not copied, so it renews them under its own lock."""
        settings = pick(folder / "settings.json", "apiKeyHelper", "env", "model")
        model = settings.pop("model", None)
        settings["env"] = {
            name: value
            for name, value in settings.get("env", {}).items()
            if any(fnmatchcase(name, pattern) for pattern in _VARIABLES)
        }
        config_dir = os.environ.get("CLAUDE_CONFIG_DIR", "")
        account = pick(
            (folder if config_dir else Path.home()) / ".claude.json", "oauthAccount", "primaryApiKey"
        )
        # On macOS this text names the keychain's entry, and the default entry has none.
        store = config_dir if sys.platform == "darwin" else str(folder)
        return Login(
            links={"Library/Keychains": Path.home() / "Library/Keychains"},
            files={".claude/settings.json": json.dumps(settings), ".claude.json": json.dumps(account)},
            variables=_VARIABLES,
            env={_STORE: os.environ.get(_STORE, store)},
            model=settings["env"].get("ANTHROPIC_MODEL") or os.environ.get("ANTHROPIC_MODEL") or model,
        )

    def launch(self, trial: Trial) -> Launch:
        argv = [
            "claude",
            "--print",
            "--output-format=stream-json",
            "--verbose",
            "--no-session-persistence",
            "--strict-mcp-config",
            "--permission-mode=dontAsk",
            f"--settings={json.dumps(_SETTINGS)}",
        ]
        tools = ",".join(["Skill,Read,Grep,Glob", *(_TOOLS[name] for name in trial.extra_tools)])
        allowed = ",".join(["Skill", *(_PERMISSIONS[name] for name in trial.extra_tools)])
        argv += [f"--tools={tools}", f"--allowedTools={allowed}"] if trial.tools else ["--tools="]
        if trial.model:
            argv.append(f"--model={trial.model}")
        if trial.thinking:
            argv.append(f"--effort={trial.thinking}")
        env = {
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1",  # It would read those of the folders above.
            "CLAUDE_CODE_MAX_RETRIES": "3",  # It retries even a 401, by default for minutes.
        }
        if trial.listing_budget:
            env["SLASH_COMMAND_TOOL_CHAR_BUDGET"] = str(trial.listing_budget)
        if trial.endpoint:
            env |= {"ANTHROPIC_BASE_URL": trial.endpoint, "ANTHROPIC_API_KEY": trial.api_key}
        return Launch(argv, env)

    def events(self, line: Mapping[str, Any]) -> Iterator[Event]:
        match line:
            case {"type": "assistant", "message": {"content": [*blocks]}}:
                yield from (_call(block) for block in blocks if block["type"] == "tool_use")
            case {"type": "result", "is_error": False, "result": str(text), "modelUsage": dict(models)}:
                for usage in models.values():
                    input_tokens = sum(usage.get(key, 0) for key in _INPUT_TOKEN_KEYS)
                    yield evaluation.Spent(input_tokens, usage["outputTokens"])
                yield evaluation.Answered(text)
            case {"type": "result"}:
                errors = "; ".join(line.get("errors", ()))
                yield evaluation.Failed(line.get("result") or errors or line["subtype"])


def _call(block: Mapping[str, Any]) -> evaluation.Called:
    match block:
        case {"name": "Skill", "input": {"skill": str(name)}}:
            return evaluation.Called("Skill", name.removeprefix("/"))
        case {"name": "Read", "input": {"file_path": path}}:
            return evaluation.Called("Read", skill_at(path))
    return evaluation.Called(block["name"])
