"""Running Pi without a UI."""

import json
from collections.abc import Iterator

from skillkit import headless
from skillkit.headless import Action, Copy, Headless, Launch, Omit, Replace, Run, ToolCall, tagged_skills
from skillkit_pi.evaluation import PiEvaluator, models_json
from skillkit_pi.render import EXTENSIONS

_RUNNING_KEYS = ("packages", "extensions", "shellPath", "shellCommandPrefix", "npmCommand")


class PiHeadless(Headless):
    executable = "pi"
    tested_version = "1.10.0"

    def launch(self, run: Run) -> Launch:
        options = ["--model", "mock/mock", "--mode", "json", "--no-session"]
        if run.trusted:
            options.append("--approve")
        prompt = f"/{run.command} {run.prompt}" if run.command else run.prompt
        folder = run.env.get("PI_CODING_AGENT_DIR", ".pi/agent")
        return Launch(
            [self.executable, *options, "--", prompt],
            env={"PI_OFFLINE": "1"},
            files={f"{folder}/models.json": models_json("mock", run.endpoint, run.api_key, {"id": "mock"})},
        )

    def listed_skills(self, request: str) -> list[tuple[str, str]]:
        return tagged_skills(request)

    def disarm(self, copy: Copy) -> Iterator[Omit | Replace]:
        if copy.allow_code:
            return
        yield Omit(".pi/mcp.json")
        yield from (Omit(".pi/settings.json", (key,)) for key in _RUNNING_KEYS)
        if foreign := copy.foreign(".pi/extensions/*"):
            yield from map(Omit, foreign)
            check = (EXTENSIONS / "load-check.js").read_text("utf-8")
            check = check.replace('"PROJECT"', json.dumps(str(copy.original)))
            yield Replace(".pi/extensions/load-check.js", check)

    def evaluator(self) -> PiEvaluator:
        return PiEvaluator()

    def tool_calls(self, action: Action, run: Run) -> list[ToolCall]:
        match action:
            case headless.Read(path) | headless.LoadSkill(_, path):
                return [ToolCall("read", {"path": str(run.project / path)})]
            case headless.Write(path, text):
                return [ToolCall("write", {"path": str(run.project / path), "content": text})]
            case headless.Edit(path, old, new):
                edits = [{"oldText": old, "newText": new}]
                return [ToolCall("edit", {"path": str(run.project / path), "edits": edits})]
            case headless.Shell(command):
                return [ToolCall("bash", {"command": command})]
            case headless.Delegate(agent, prompt):
                return [ToolCall("subagent", {"agent": agent, "task": prompt})]
            case headless.CallMcp(server, tool, arguments):
                return [ToolCall(f"mcp__{server}__{tool}".replace("-", "_"), arguments)]
