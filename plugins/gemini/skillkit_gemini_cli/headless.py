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


class GeminiHeadless(Headless):
    executable = "gemini"
    tested_version = "0.72.0"

    def launch(self, run: Run) -> Launch:
        prompt = f"/{run.command} {run.prompt}" if run.command else run.prompt
        home = os.path.relpath(run.env.get("GEMINI_CLI_HOME", run.home), run.home)
        installed = pick(run.home / home / _SETTINGS, "hooks", "mcpServers", "skills")  # by `install --user`
        agents = run.project.glob(".gemini/agents/*.md")
        accepted = {str(run.project): {path.stem: sha256(path.read_bytes()).hexdigest() for path in agents}}
        return Launch(
            [self.executable, "--yolo", "--model=gemini-2.5-pro", f"--prompt={prompt}"],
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
            for path in copy.root.glob(".gemini/commands/**/*.toml"):
                if b"!{" in path.read_bytes():
                    yield Omit(path.relative_to(copy.root).as_posix())

    def tool_calls(self, action: Action, run: Run) -> list[ToolCall]:
        match action:
            case headless.Read(path):
                return [ToolCall("read_file", {"file_path": str(run.project / path)})]
            case headless.Write(path, text):
                return [ToolCall("write_file", {"file_path": str(run.project / path), "content": text})]
            case headless.Edit(path, old, new):
                change = {"old_string": old, "new_string": new, "instruction": "Replace it."}
                return [ToolCall("replace", {"file_path": str(run.project / path), **change})]
            case headless.Shell(command):
                return [ToolCall("run_shell_command", {"command": command})]
            case headless.LoadSkill(name):
                return [ToolCall("activate_skill", {"name": name})]
            case headless.Delegate(agent, prompt):
                return [ToolCall("invoke_agent", {"agent_name": agent, "prompt": prompt})]
            case headless.CallMcp(server, tool, arguments):
                return [ToolCall(f"mcp_{server}_{tool}", arguments)]
