"""An npm package for Pi. Its manifest lists only extensions, so that our code decides which items Pi gets."""

import posixpath
from collections.abc import Iterator
from typing import Any

from skillkit import File, Note, Request
from skillkit.formats import json_text
from skillkit_pi import mcp, render


def contents(request: Request) -> Iterator[File | Note]:
    """By kind, a pair for each item: its id, and what our code gives Pi for it."""
    pairs: dict[str, list[Any]] = {
        "skills": [[s.id, posixpath.relpath(request.path_of(s), request.folder)] for s in request.skills],
        "agents": [[agent.id, f"agents/{agent.name}.md"] for agent in request.agents],
        "commands": [[request.original_id(c), f"prompts/{c.name}.md"] for c in request.commands],
        "mcp": [],
    }
    for name, server in request.mcp.items():
        fields, notes = mcp.server(name, server)
        pairs["mcp"].append([f"mcp/{name}", [name, fields]])
        yield from notes
    yield File(f"{request.folder}/contents.json", json_text(pairs), carries=[id for id, _ in pairs["mcp"]])


def code(request: Request) -> Iterator[File]:
    runtime = request.runtime(rules=True)
    yield from (*runtime.files(), runtime.always_on()[0])
    names = ["corpus", *sorted(runtime.parts)]
    if request.agents:
        names.append("subagent")
    for name in names:
        yield from render.extension(runtime, name, f"{request.folder}/extensions")
    manifest = {
        **request.package.npm_manifest(request.harness, "pi-package"),
        "type": "module",
        "pi": {"extensions": [f"./extensions/skillkit-{name}/index.js" for name in names]},
        "peerDependencies": {"@earendil-works/pi-coding-agent": "*"},
    }
    yield File(f"{request.folder}/package.json", json_text(manifest))
