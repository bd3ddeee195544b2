"""An npm package for OpenCode. Its code adds to the configuration what the project selects."""

import posixpath
from collections.abc import Iterator
from importlib.resources import files
from typing import Any

from skillkit import Artifact, File, Note, Request
from skillkit.formats import json_text
from skillkit_opencode import settings
from skillkit_opencode.render import SHIM


def render(request: Request) -> Iterator[Artifact | Note]:
    home, package = request.folder, request.package
    manifest = {
        **package.manifest,
        "name": package.npm_name(request.harness),
        "keywords": ["opencode-plugin"],
    }
    yield File(f"{home}/package.json", json_text({**manifest, "type": "module", "main": "index.js"}))
    yield from request.skill_files()

    path = f"{home}/contents.json"
    contents: dict[str, list[Any]] = {"skills": [], "agents": [], "commands": [], "mcp": []}
    for skill in request.skills:
        folder = posixpath.dirname(request.relative(request.path_of(skill), at=path))
        contents["skills"].append([skill.id, {"name": skill.name, "folder": folder, "hidden": skill.hidden}])
    for agent in request.agents:
        fields, notes = settings.agent(request, agent)
        fields = request.fields(agent, {**fields, "prompt": request.prompt(agent)}, settings.AGENT_KEYS)
        contents["agents"].append([agent.id, [agent.name, _present(fields)]])
        yield from (*notes, *request.left_out(agent, settings.AGENT_KEYS))
    for command in request.commands:
        fields, template, notes = settings.command(request, command)
        fields = request.fields(command, {**fields, "template": template}, settings.COMMAND_KEYS)
        contents["commands"].append([request.original_id(command), [command.name, _present(fields)]])
        yield from (*notes, *request.left_out(command, settings.COMMAND_KEYS))
    for name, server in request.mcp.items():
        fields, notes = settings.mcp_server(name, server)
        contents["mcp"].append([f"mcp/{name}", [name, fields]])
        yield from notes
    yield File(path, json_text(contents))

    runtime = request.runtime(rules=True)
    yield from (*runtime.files(), runtime.always_on()[0])
    yield runtime.shim(SHIM, f"{home}/engine.js")
    yield runtime.shim(files("skillkit_opencode") / "package.js", f"{home}/index.js")


def _present(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value is not None}
