"""An npm package for OpenCode. Its code adds to the configuration what the project selects."""

import posixpath
from collections.abc import Iterator, Sequence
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

    def add(kind: str, id: str, item: Item, content: Translation, body_key: str) -> Sequence[Note]:
        fields = {**content.fields, body_key: content.fields.get(body_key, content.body)}
        pairs[kind].append(
            [id, [item.name, {key: value for key, value in fields.items() if value is not None}]]
        )
        return content.notes

    for skill in request.skills:
        folder = posixpath.dirname(request.relative(request.path_of(skill), at=path))
        pairs["skills"].append([skill.id, {"name": skill.name, "folder": folder, "hidden": skill.hidden}])
    for agent in request.agents:
        yield from add("agents", agent.id, agent, settings.AGENTS.content(request, agent), "prompt")
    for command in request.commands:
        content = settings.COMMANDS.content(request, command)
        yield from add("commands", request.original_id(command), command, content, "template")
    for name, server in request.mcp.items():
        fields, notes = mcp.server(name, server)
        pairs["mcp"].append([f"mcp/{name}", [name, fields]])
        yield from notes
    yield File(
        path, json_text(pairs), carries=[*request.ids_of("agent", "command"), *(id for id, _ in pairs["mcp"])]
    )


def code(request: Request) -> Iterator[File]:
    package, runtime = request.package, request.runtime(rules=True)
    manifest = package.npm_manifest(request.harness, "opencode-plugin")
    yield File(
        f"{request.folder}/package.json", json_text({**manifest, "type": "module", "main": "index.js"})
    )
    yield from (*runtime.files(), runtime.always_on()[0])
    yield runtime.shim(SHIM, f"{request.folder}/engine.js")
    yield runtime.shim(files("skillkit_opencode") / "package.js", f"{request.folder}/index.js")
