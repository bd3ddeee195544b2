"""Running Gemini CLI without a UI."""

import os
from collections.abc import Iterator
from hashlib import sha256

from skillkit import headless
from skillkit.evaluation import pick
from skillkit.formats import json_text
from skillkit.headless import Action, Copy, Headless, Launch, Omit, Run, ToolCall

_SETTINGS = ".gemini/settings.json"
_OURS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
}
_CHANGE = {"old_string": "{old}", "new_string": "{new}", "instruction": "Replace it."}
_CALLS = {
    headless.Read: ("read_file", {"file_path": "{path}"}),
    headless.Write: ("write_file", {"file_path": "{path}", "content": "{text}"}),
    headless.Edit: ("replace", {"file_path": "{path}", **_CHANGE}),
    headless.Shell: ("run_shell_command", {"command": "{command}"}),
    headless.LoadSkill: ("activate_skill", {"name": "{name}"}),
    headless.Delegate: ("invoke_agent", {"agent_name": "{agent}", "prompt": "{prompt}"}),
    headless.CallMcp: ("mcp_{server}_{tool}", {}),
}


class GeminiHeadless(Headless):
    executable = "gemini"
    tested_version = "0.72.0"

    def launch(self, run: Run) -> Launch:
        home = os.path.relpath(run.env.get("GEMINI_CLI_HOME", run.home), run.home)
        installed = pick(run.home / home / _SETTINGS, "hooks", "mcpServers", "skills")  # by `install --user`
        agents = run.project.glob(".gemini/agents/*.md")
        accepted = {str(run.project): {path.stem: sha256(path.read_bytes()).hexdigest() for path in agents}}
        return Launch(
            [self.executable, "--yolo", "--model=gemini-2.5-pro", f"--prompt={run.typed}"],
            env={
                "GOOGLE_GEMINI_BASE_URL": run.endpoint,
                "GEMINI_API_KEY": run.api_key,
                "GEMINI_CLI_TRUST_WORKSPACE": str(run.trusted).lower(),
                "GEMINI_CLI_NO_RELAUNCH": "true",
                "NODE_COMPILE_CACHE": str(run.cache / "node"),
            },
            files={
                f"{home}/{_SETTINGS}": json_text(installed | _OURS),
                f"{home}/.gemini/acknowledgments/agents.json": json_text(accepted),
            },
        )

    def listed_skills(self, request: str) -> list[tuple[str, str]]:
        return headless.tagged_skills(request)

    def disarm(self, copy: Copy) -> Iterator[Omit]:
        yield Omit(".gemini/.env")
        yield from (Omit(_SETTINGS, (key,)) for key in (*_OURS, "telemetry"))
        if not copy.allow_code:
            yield from (Omit(_SETTINGS, (key,)) for key in ("hooks", "mcp", "mcpServers", "tools"))
            yield from map(Omit, copy.holding("!{", ".gemini/commands/**/*.toml"))

    def tool_calls(self, action: Action, run: Run) -> list[ToolCall]:
        return headless.calls_from(_CALLS, action, run)
