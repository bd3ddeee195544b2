"""Running Codex without a UI, on its default model, which calls most tools from JavaScript."""

import json
import shlex
import zlib
from collections.abc import Iterator

from skillkit import headless
from skillkit.formats import toml_value
from skillkit.headless import Action, Copy, Headless, Launch, Omit, Run, ToolCall
from skillkit_codex import listing
from skillkit_codex.evaluation import CodexEvaluator

_CREDENTIAL_KEYS = ("model_provider", "model_providers", "profile", "profiles", "otel")
_RUNNING_KEYS = ("mcp_servers", "notify", "hooks")


class CodexHeadless(Headless):
    executable = "codex"
    tested_version = "0.177.3"

    def launch(self, run: Run) -> Launch:
        # Given as options, these leave the home's config.toml as a user-level install wrote it.
        settings: dict[str, object] = {
            "model_provider": "mock",
            "model_providers.mock.name": "mock",
            "model_providers.mock.base_url": f"{run.endpoint}/v1",
            "model_providers.mock.wire_api": "responses",
            "model_providers.mock.env_key": "MOCK_API_KEY",
            "model_providers.mock.request_max_retries": 0,
            "model_providers.mock.stream_max_retries": 0,
            "approval_policy": "never",
            "analytics.enabled": False,  # Offline, sending them holds up the exit for seconds.
        }
        options = ["--json", "--skip-git-repo-check", "--sandbox=danger-full-access"]
        if run.trusted:
            settings["projects"] = {str(run.project): {"trust_level": "trusted"}}
            options.append("--dangerously-bypass-hook-trust")
        options += [f"--config={key}={toml_value(value)}" for key, value in settings.items()]
        prompt = f"${run.command} {run.prompt}" if run.command else run.prompt
        return Launch([self.executable, "exec", *options, "--", prompt], env={"MOCK_API_KEY": run.api_key})

    def listed_skills(self, request: str) -> list[tuple[str, str]]:
        return listing.parse(request)

    def disarm(self, copy: Copy) -> Iterator[Omit]:
        yield from (Omit(".codex/config.toml", (key,)) for key in _CREDENTIAL_KEYS)
        if not copy.allow_code:
            yield from (Omit(".codex/config.toml", (key,)) for key in _RUNNING_KEYS)
            yield Omit(".codex/hooks.json", ("hooks",))

    def evaluator(self) -> CodexEvaluator:
        return CodexEvaluator()

    def tool_calls(self, action: Action, run: Run) -> list[ToolCall]:
        match action:
            case headless.Read(path) | headless.LoadSkill(_, path):
                return self.tool_calls(headless.Shell(shlex.join(["cat", str(run.project / path)])), run)
            case headless.Write(path, text):
                return [_patch(f"*** Add File: {run.project / path}", *_prefixed("+", text))]
            case headless.Edit(path, old, new):
                lines = [*_prefixed("-", old), *_prefixed("+", new)]
                return [_patch(f"*** Update File: {run.project / path}", "@@", *lines)]
            case headless.Shell(command):
                # A login shell would replace PATH.
                return [_script("exec_command", {"cmd": command, "login": False})]
            case headless.Delegate(agent, prompt):
                name = f"task_{zlib.crc32(prompt.encode()):x}"
                task = {"agent_type": agent, "task_name": name, "message": prompt, "fork_turns": "none"}
                return [
                    ToolCall("spawn_agent", task, namespace="collaboration"),
                    ToolCall("wait_agent", {}, namespace="collaboration"),
                ]
            case headless.CallMcp(server, tool, arguments):
                return [_script(f"mcp__{server}__{tool}".replace("-", "_"), arguments)]


def _script(tool: str, argument: object) -> ToolCall:
    return ToolCall("exec", f"text(await tools.{tool}({json.dumps(argument)}))", namespace="functions")


def _patch(*lines: str) -> ToolCall:
    return _script("apply_patch", "\n".join(["*** Begin Patch", *lines, "*** End Patch"]))


def _prefixed(sign: str, text: str) -> list[str]:
    return [sign + line for line in text.splitlines()]
