"""Sending one prompt through the real Pi to the mock, and collecting what happened."""

import html
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from skillkit.headless import ToolCall
from skillkit.mock import Request, recording
from skillkit_pi.scenario._deployed import SKILLS
from skillkit_pi.scenario._records import Event, PiError
from skillkit_pi.scenario._stage import FLOOD, SAMPLE_SKILL, UNLISTED, Stage

_REPORT = "skillkit-observer "


@dataclass(frozen=True, kw_only=True)
class Observation:
    """What Pi sent to the mock and reported about itself. Paths in the workspace are relative to it."""

    system_prompt: str
    everything: str
    """All text of the first request, and Pi's list of commands."""
    offered: set[str]
    """The tools that the model may call."""
    loaded_skills: set[str]
    listed_skills: set[str]
    results: Mapping[str, str]
    """What the model got back: for a read by its path, and for another tool by its name."""
    extension_errors: Sequence[str]
    snippets: Mapping[str, str]
    builtin: Sequence[str]
    models: Sequence[str]
    """The ids that Pi knows for the profile's provider."""
    model_error: str


def skill_paths(stage: Stage) -> list[str]:
    """The path of each skill's SKILL.md. One that is nested in another skill's folder does not count."""
    paths = [p for p in stage.definition.files if p.startswith(f"{SKILLS}/") and p.endswith("/SKILL.md")]
    folders = {Path(path).parent for path in paths}
    return [SAMPLE_SKILL, *(path for path in paths if folders.isdisjoint(Path(path).parent.parents))]


def observe(stage: Stage) -> Observation:
    paths = [*skill_paths(stage), *stage.forbidden.values(), *stage.definition.settings.readable]
    calls = {path: ToolCall("read", {"path": path}) for path in paths}
    calls |= {name: ToolCall(name, {}) for name in (UNLISTED, FLOOD)}
    events: list[Event] = []
    with recording([tuple(calls.values())]) as model, stage.client(model.url) as pi:
        commands = pi.command("get_commands")["commands"]
        pi.prompt("Hello.", on_event=events.append)
    notices = (event.data.get("message") for event in events if event.type == "extension_ui_request")
    report = next((str(notice) for notice in notices if str(notice).startswith(_REPORT)), None)
    if not (model.requests and report):
        raise PiError("Pi never put the prompt to the model; does an extension take it, or change the model?")

    def relative(path: str) -> str:
        is_inside = Path(path).is_relative_to(stage.workspace)
        return Path(path).relative_to(stage.workspace).as_posix() if is_inside else path

    first = model.requests[0]
    system_prompt = "\n".join(
        _text(m) for m in first.body["messages"] if m["role"] in ("system", "developer")
    )
    listing = system_prompt.rpartition("<available_skills>")[2]
    failures = (event.data for event in events if event.type == "extension_error")
    return Observation(
        system_prompt=system_prompt,
        everything=f"{first.text}\n{commands}",
        offered=set(first.tools) - {UNLISTED, FLOOD},
        loaded_skills={relative(c["sourceInfo"]["path"]) for c in commands if c["source"] == "skill"},
        listed_skills={relative(html.unescape(p)) for p in re.findall("<location>(.*)</location>", listing)},
        results=dict.fromkeys(calls, "") | dict(zip(calls, _results(model.requests[-1]), strict=False)),
        extension_errors=[
            f"{relative(f['extensionPath'])} failed at {f['event']}: {f['error']}" for f in failures
        ],
        **json.loads(report.removeprefix(_REPORT)),
    )


def _results(request: Request) -> list[str]:
    """The tools' results, in the order of the calls. There are none if no tool was offered."""
    messages = request.body["messages"]
    by_id = {message["tool_call_id"]: _text(message) for message in messages if message["role"] == "tool"}
    return [by_id.get(call["id"], "") for message in messages for call in message.get("tool_calls") or ()]


def _text(message: Mapping[str, Any]) -> str:
    content = message["content"]
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)
