"""Running Qwen Code without a UI."""

import os
from collections.abc import Iterator

from skillkit import headless
from skillkit.evaluation import pick
from skillkit.formats import json_text
from skillkit.headless import Action, Copy, Headless, Launch, Omit, Run, ToolCall

_SETTINGS = ".qwen/settings.json"
_OURS = {"privacy": {"usageStatisticsEnabled": False}, "memory": {"enableManagedAutoMemory": False}}
_CREDENTIAL_KEYS = ("env", "security", "model", "modelProviders", "telemetry")


class QwenHeadless(Headless):
    executable = "qwen"
    tested_version = "0.24.4"

    def launch(self, run: Run) -> Launch:
        """Folder trust is off by default, so `run.trusted` changes nothing."""
        prompt = f"/{run.command} {run.prompt}" if run.command else run.prompt
        folder = os.path.relpath(run.env.get("QWEN_HOME", run.home / ".qwen"), run.home)
        installed = pick(run.home / folder / "settings.json", "hooks", "mcpServers")  # by `install --user`
        return Launch(
            [self.executable, "--auth-type=openai", "--yolo", f"--prompt={prompt}"],
            env={
                "OPENAI_BASE_URL": f"{run.endpoint}/v1",
                "OPENAI_API_KEY": run.api_key,
                "OPENAI_MODEL": "mock",
                "QWEN_CODE_NO_RELAUNCH": "true",
                "NODE_COMPILE_CACHE": str(run.cache / "node"),
            },
            files={f"{folder}/settings.json": json_text(installed | _OURS)},
        )

    def disarm(self, copy: Copy) -> Iterator[Omit]:
        yield Omit(".qwen/.env")
        yield from (Omit(_SETTINGS, (key,)) for key in (*_OURS, *_CREDENTIAL_KEYS))
        if not copy.allow_code:
            yield Omit(".mcp.json")
            yield from (Omit(_SETTINGS, (key,)) for key in ("hooks", "mcp", "mcpServers", "tools"))
            for path in copy.root.glob(".qwen/commands/**/*.*"):
                if path.is_file() and b"!{" in path.read_bytes():
                    yield Omit(path.relative_to(copy.root).as_posix())

    def tool_calls(self, action: Action, run: Run) -> list[ToolCall]:
        match action:
            case headless.Read(path):
                return [ToolCall("read_file", {"file_path": str(run.project / path)})]
            case headless.Write(path, text):
                return [ToolCall("write_file", {"file_path": str(run.project / path), "content": text})]
            case headless.Edit(path, old, new):
                change = {"old_string": old, "new_string": new}
                return [ToolCall("edit", {"file_path": str(run.project / path), **change})]
            case headless.Shell(command):
                return [ToolCall("run_shell_command", {"command": command, "is_background": False})]
            case headless.LoadSkill(name):
                return [ToolCall("skill", {"skill": name})]
            case headless.Delegate(agent, prompt):
                task = {"subagent_type": agent, "prompt": prompt, "description": "Delegate"}
                return [ToolCall("agent", {**task, "run_in_background": False})]
            case headless.CallMcp(server, tool, arguments):
                return [ToolCall(f"mcp__{server}__{tool}", arguments)]
