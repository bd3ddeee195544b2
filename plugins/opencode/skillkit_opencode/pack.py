"""An npm package for OpenCode. Its code adds to the configuration what the project selects."""

import posixpath
from collections.abc import Collection, Iterator
from importlib.resources import files
from typing import Any

from skillkit import File, Item, Note, Request
from skillkit.declarative import Translation
from skillkit.formats import json_text
from skillkit_opencode import mcp, settings
from skillkit_opencode.render import SHIM


def contents(request: Request) -> Iterator[File | Note]:
    """By kind, a pair for each item: its id, and what our code adds to the configuration for it."""
    path = f"{request.folder}/contents.json"
    pairs: dict[str, list[Any]] = {"skills": [], "agents": [], "commands": [], "mcp": []}

    def add(
        kind: str, id: str, item: Item, native: Translation, body_key: str, keep: Collection[str]
    ) -> list[Note]:
        fields = request.fields(item, {**native.fields, body_key: native.body}, keep)
        pairs[kind].append(
            [id, [item.name, {key: value for key, value in fields.items() if value is not None}]]
        )
        return [*native.notes, *request.left_out(item, keep)]

    for skill in request.skills:
        folder = posixpath.dirname(request.relative(request.path_of(skill), at=path))
        pairs["skills"].append([skill.id, {"name": skill.name, "folder": folder, "hidden": skill.hidden}])
    for agent in request.agents:
        yield from add(
            "agents", agent.id, agent, settings.agent(request, agent), "prompt", settings.AGENT_KEYS
        )
    for command in request.commands:
        native = settings.command(request, command)
        yield from add(
            "commands", request.original_id(command), command, native, "template", settings.COMMAND_KEYS
        )
    for name, server in request.mcp.items():
        fields, notes = mcp.server(name, server)
        pairs["mcp"].append([f"mcp/{name}", [name, fields]])
        yield from notes
    yield File(
        path, json_text(pairs), carries=[*request.ids_of("agent", "command"), *(id for id, _ in pairs["mcp"])]
    )


def code(request: Request) -> Iterator[File]:
    package, runtime = request.package, request.runtime(rules=True)
    npm = {
        "name": package.npm_name(request.harness),
        "keywords": ["opencode-plugin"],
        "type": "module",
        "main": "index.js",
    }
    yield File(f"{request.folder}/package.json", json_text({**package.manifest, **npm}))
    yield from (*runtime.files(), runtime.always_on()[0])
    yield runtime.shim(SHIM, f"{request.folder}/engine.js")
    yield runtime.shim(files("skillkit_opencode") / "package.js", f"{request.folder}/index.js")
