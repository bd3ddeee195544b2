"""Registering the runtime."""

from collections.abc import Iterator
from importlib.resources import files

from skillkit import Artifact, Request
from skillkit_gemini.dialect import EVENTS


def register(request: Request) -> Iterator[Artifact]:
    runtime = request.runtime(rules=True)
    handler = {"type": "command", "command": runtime.command(root_variable="GEMINI_PROJECT_DIR")}
    groups = {
        name: {"hooks": [{**handler, "timeout": 1000 * runtime.timeout(event)}]}
        for name, event in EVENTS.items()
        if event in runtime.events
    }
    if groups:
        yield from runtime.files(files("skillkit_gemini") / "dialect.py")
        yield from runtime.entries(f"{request.folder}/settings.json", groups)
