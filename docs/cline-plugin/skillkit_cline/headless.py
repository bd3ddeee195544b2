"""Cline without a UI."""

import re

from skillkit.formats import json_text
from skillkit.headless import Action, Copy, Headless, Launch, Omit, Read, Run, ToolCall, Write

PROVIDER = "openai-compatible"


class ClineHeadless(Headless):
    executable = "cline"
    tested_version = "3.0.76"

    def launch(self, run: Run) -> Launch:
        opening = f"/{run.command}" if run.command else "Task:"  # it takes a lone word for a subcommand
        prompt = f"{opening} {run.prompt}"
        mock = {"provider": PROVIDER, "apiKey": run.api_key, "model": "mock", "baseUrl": f"{run.endpoint}/v1"}
        saved = {"settings": mock, "updatedAt": "2026-01-01T00:00:00Z", "tokenSource": "manual"}
        providers = {"version": 1, "lastUsedProvider": PROVIDER, "providers": {PROVIDER: saved}}
        return Launch(
            [self.executable, "--act", "--auto-approve", "true", prompt],  # without --act it never ends
            env={"CLINE_NO_AUTO_UPDATE": "1", "CLINE_SESSION_BACKEND_MODE": "local"},
            files={".cline/data/settings/providers.json": json_text(providers)},
        )

    def tool_calls(self, action: Action, run: Run) -> list[ToolCall]:
        match action:
            case Read(path):
                return [ToolCall("read_files", {"files": [{"path": str(run.project / path)}]})]
            case Write(path, text):
                return [ToolCall("editor", {"path": str(run.project / path), "new_text": text})]
        raise NotImplementedError(action)

    def listed_skills(self, request: str) -> list[tuple[str, str]]:
        listings = re.findall(r"Available skills: (.*)\.", request)
        return [(name, "") for listing in listings for name in listing.split(", ")]

    def disarm(self, copy: Copy) -> list[Omit]:
        code = copy.foreign(".cline/hooks", ".cline/plugins", ".clinerules/hooks")
        return [] if copy.allow_code else [Omit(path) for path in code]
