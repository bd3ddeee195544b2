"""The skillkit plugin for Gemini CLI."""

from collections.abc import Iterator
from pathlib import Path

from skillkit import Artifact, Discovery, Harness, NextStep, Note, Request, hookimpl
from skillkit_gemini import hooks, items
from skillkit_gemini.headless import GeminiHeadless

BUILTIN_COMMANDS = """
    about agents auth bug chat clear commands compress copy directory docs editor extensions help hooks ide
    init mcp memory model permissions plan policies privacy quit restore resume rewind settings setup-github
    shells skills stats terminal-setup theme tools upgrade vim
"""


@hookimpl
def skillkit_harness() -> Harness:
    return Harness(
        "Gemini CLI",
        folder=".gemini",
        user_folders=["~/.gemini"],
        instructions=lambda files: ["GEMINI.md", *files.imports("GEMINI.md")],
        builtin_commands=BUILTIN_COMMANDS.split(),
    )


@hookimpl
def skillkit_discover(folder: Path) -> Discovery:
    return Discovery(in_use=(folder / ".gemini").is_dir() or (folder / "GEMINI.md").exists())


@hookimpl
def skillkit_render(request: Request) -> Iterator[Artifact | Note]:
    yield from request.instructions(".gemini/GEMINI.md" if request.target == "user" else "GEMINI.md")
    for render in (items.skills, items.agents, items.commands, items.servers, hooks.register):
        yield from render(request)


@hookimpl
def skillkit_install(request: Request) -> Iterator[NextStep]:
    if request.target == "project":
        yield NextStep("start it in the project's root, trust the folder, and accept its agents")


@hookimpl
def skillkit_headless() -> GeminiHeadless:
    return GeminiHeadless()
