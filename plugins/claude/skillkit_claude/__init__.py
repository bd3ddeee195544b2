"""The skillkit plugin for Claude Code."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from skillkit import (
    Artifact,
    Discovery,
    Entry,
    Harness,
    Maintainer,
    NextStep,
    Note,
    Release,
    Request,
    Skill,
    hookimpl,
)
from skillkit.checkup import Checkup, Finding, Listing
from skillkit_claude import doctor, listing, maintainer, native, pack, render

if TYPE_CHECKING:
    from skillkit.headless import Headless

_BUILTIN_COMMANDS = """
    add-dir agents autocompact batch branch btw bug clear code-review color compact config context copy
    cost debug deep-research diff doctor effort exit export fast feedback focus fork goal help hooks ide
    init insights login logout loop mcp memory model output-style permissions plan plugin quit recap
    release-notes reload-plugins reload-skills rename resume review rewind run sandbox security-review
    simplify skills stats status statusline tasks theme usage verify vim
"""


@hookimpl
def skillkit_harness() -> Harness:
    return Harness(
        "Claude Code",
        folder=".claude",
        user_folders=["$CLAUDE_CONFIG_DIR", "~/.claude"],
        instructions=native.instruction_files,
        root_files=[".mcp.json", *native.MEMORY_FILES],
        builtin_commands=_BUILTIN_COMMANDS.split(),
        packs=True,
    )


@hookimpl
def skillkit_discover(folder: Path) -> Discovery:
    return native.discover(folder)


@hookimpl
def skillkit_render(request: Request) -> Iterator[Artifact | Note]:
    return pack.render(request) if request.target == "package" else render.managed(request)


@hookimpl
def skillkit_install(request: Request) -> Iterator[NextStep]:
    if request.target == "package":
        name = request.package.name
        yield NextStep(
            "add the marketplace", ["claude", "plugin", "marketplace", "add", str(request.package.root)]
        )
        yield NextStep("install the plugin", ["claude", "plugin", "install", f"{name}@{name}"])
    if request.target == "project" and request.runtime(rules=False).events:
        yield NextStep(
            "start it in the project's root, or it skips the hooks, and accept the workspace trust"
        )
    if request.target == "project" and request.mcp:
        yield NextStep("approve the project's MCP servers when asked")


@hookimpl
def skillkit_yield_to_managed(request: Request, package: str) -> Iterator[Entry]:
    yield Entry(
        f"{request.folder}/settings.json", ("enabledPlugins", f"{package}@{package}"), False, displaces=True
    )


@hookimpl
def skillkit_listing(request: Request, skills: Sequence[Skill]) -> Listing:
    return listing.predict(request, skills)


@hookimpl
def skillkit_diagnose(request: Request, checkup: Checkup) -> Iterator[Finding]:
    return doctor.diagnose(request, checkup)


@hookimpl
def skillkit_release_notes(release: Release) -> str:
    return release.markdown()


@hookimpl
def skillkit_maintainer() -> Maintainer:
    return maintainer.MAINTAINER


@hookimpl
def skillkit_headless() -> "Headless":
    from skillkit_claude.headless import ClaudeHeadless

    return ClaudeHeadless()
