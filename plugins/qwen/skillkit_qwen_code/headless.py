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
_TASK = {"subagent_type": "{agent}", "prompt": "{prompt}", "description": "Delegate"}
_CALLS: dict[type, tuple[str, dict[str, object]]] = {
    headless.Read: ("read_file", {"file_path": "{path}"}),
    headless.Write: ("write_file", {"file_path": "{path}", "content": "{text}"}),
    headless.Edit: ("edit", {"file_path": "{path}", "old_string": "{old}", "new_string": "{new}"}),
    headless.Shell: ("run_shell_command", {"command": "{command}", "is_background": False}),
    headless.LoadSkill: ("skill", {"skill": "{name}"}),
    headless.Delegate: ("agent", {**_TASK, "run_in_background": False}),
    headless.CallMcp: ("mcp__{server}__{tool}", {}),
}


class QwenHeadless(Headless):
    executable = "qwen"
    tested_version = "0.24.4"

    def launch(self, run: Run) -> Launch:
        """Folder trust is off by default, so `run.trusted` changes nothing."""
        folder = os.path.relpath(run.env.get("QWEN_HOME", run.home / ".qwen"), run.home)
        installed = pick(run.home / folder / "settings.json", "hooks", "mcpServers")  # by `install --user`
        return Launch(
            [self.executable, "--auth-type=openai", "--yolo", f"--prompt={run.typed}"],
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
            yield from map(Omit, copy.holding("!{", ".qwen/commands/**/*"))

    def tool_calls(self, action: Action, run: Run) -> list[ToolCall]:
        return headless.calls_from(_CALLS, action, run)
