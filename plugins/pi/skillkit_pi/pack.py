"""An npm package for Pi. Its manifest lists only extensions, so that all else can stand down."""

import posixpath
from collections.abc import Iterator
from typing import Any

from skillkit import Artifact, File, Note, Request
from skillkit.formats import json_text
from skillkit_pi import render as parts


def render(request: Request) -> Iterator[Artifact | Note]:
    home, package, runtime = request.folder, request.package, request.runtime(rules=True)
    yield from request.skill_files()
    yield from parts.agents(request, f"{home}/agents")
    yield from parts.prompts(request, f"{home}/prompts")
    contents: dict[str, list[Any]] = {
        "skills": [[s.id, posixpath.relpath(request.path_of(s), home)] for s in request.skills],
        "agents": [[agent.id, f"agents/{agent.name}.md"] for agent in request.agents],
        "commands": [[request.original_id(c), f"prompts/{c.name}.md"] for c in request.commands],
        "mcp": [],
    }
    for name, server in request.mcp.items():
        fields, notes = parts.mcp_server(name, server)
        contents["mcp"].append([f"mcp/{name}", [name, fields]])
        yield from notes
    yield File(f"{home}/contents.json", json_text(contents))

    yield from (*runtime.files(), runtime.always_on()[0])
    folder, names = (
        f"{home}/extensions",
        ["corpus", *sorted(runtime.parts), *["subagent"] * bool(request.agents)],
    )
    for name in names:
        yield from parts.extension(runtime, name, folder)
    manifest = {
        **package.manifest,
        "name": package.npm_name(request.harness),
        "keywords": ["pi-package"],
        "type": "module",
        "pi": {"extensions": [f"./extensions/skillkit-{name}/index.js" for name in names]},
        "peerDependencies": {"@earendil-works/pi-coding-agent": "*"},
    }
    yield File(f"{home}/package.json", json_text(manifest))
