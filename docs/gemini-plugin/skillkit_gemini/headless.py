"""Gemini CLI without a UI."""

from collections.abc import Iterator
from hashlib import sha256

from skillkit.evaluation import pick
from skillkit.formats import json_text
from skillkit.headless import Action, Copy, Headless, Launch, Omit, Read, Run, ToolCall, Write

SETTINGS = ".gemini/settings.json"
OURS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
}


class GeminiHeadless(Headless):
    executable = "gemini"
    tested_version = "0.72.0"

    def launch(self, run: Run) -> Launch:
        prompt = f"/{run.command} {run.prompt}" if run.command else run.prompt
        installed = pick(run.home / SETTINGS, "hooks", "mcpServers", "skills")  # by `install --user`
        agents = run.project.glob(".gemini/agents/*.md")
        accepted = {str(run.project): {path.stem: sha256(path.read_bytes()).hexdigest() for path in agents}}
        return Launch(
            [self.executable, "--yolo", "--model=gemini-2.5-pro", f"--prompt={prompt}"],
            env={
                "GOOGLE_GEMINI_BASE_URL": run.endpoint,
                "GEMINI_API_KEY": run.api_key,
                "GEMINI_CLI_TRUST_WORKSPACE": str(run.trusted).lower(),
                "GEMINI_CLI_NO_RELAUNCH": "true",
            },
            files={
                SETTINGS: json_text(installed | OURS),
                ".gemini/acknowledgments/agents.json": json_text(accepted),
            },
        )

    def tool_calls(self, action: Action, run: Run) -> list[ToolCall]:
        match action:
            case Read(path):
                return [ToolCall("read_file", {"file_path": str(run.project / path)})]
            case Write(path, text):
                return [ToolCall("write_file", {"file_path": str(run.project / path), "content": text})]
        raise NotImplementedError(action)

    def disarm(self, copy: Copy) -> Iterator[Omit]:
        yield Omit(".gemini/.env")
        yield from (Omit(SETTINGS, (key,)) for key in (*OURS, "telemetry"))
        if not copy.allow_code:
            yield from (Omit(SETTINGS, (key,)) for key in ("hooks", "mcp", "mcpServers", "tools"))
            for path in copy.root.glob(".gemini/commands/**/*.toml"):
                if b"!{" in path.read_bytes():
                    yield Omit(path.relative_to(copy.root).as_posix())
