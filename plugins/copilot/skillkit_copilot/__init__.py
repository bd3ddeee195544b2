"""The skillkit plugin for GitHub Copilot."""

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
from skillkit_copilot import doctor, listing, maintainer, native, pack, render

if TYPE_CHECKING:
    from skillkit.headless import Headless

_BUILTIN_COMMANDS = """
    add-dir agent allow-all app ask autopilot changelog chronicle clear collect-debug-logs compact
    computer context copy cwd delegate diagnose diff env exit experimental feedback fleet footer fork help
    ide init instructions keep-alive limits list-dirs login logout lsp mcp memory model move new
    permissions plan plugin pr refine remote rename research reset-allowed-tools restart resume review
    rewind rubber-duck sandbox search security-review session settings share skills statusline subagents
    tasks terminal-setup theme update usage user version vim voice worktree
"""


@hookimpl
def skillkit_harness() -> Harness:
    return Harness(
        "GitHub Copilot",
        folder=".github",
        user_folders=["$COPILOT_HOME", "~/.copilot"],
        instructions=native.instruction_files,
        root_files=[".mcp.json"],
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
            "add the marketplace", ["copilot", "plugin", "marketplace", "add", str(request.package.root)]
        )
        yield NextStep("install the plugin", ["copilot", "plugin", "install", native.plugin_id(name)])
    if request.target == "project" and (request.mcp or request.runtime(rules=True).events):
        yield NextStep("trust the project's root when asked, or it skips the hooks and MCP servers")


@hookimpl
def skillkit_yield_to_managed(request: Request, package: str) -> Iterator[Entry]:
    folder = request.folder if request.target == "user" else ".github/copilot"
    yield Entry(
        f"{folder}/settings.json", ("enabledPlugins", native.plugin_id(package)), False, displaces=True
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
    from skillkit_copilot.headless import CopilotHeadless

    return CopilotHeadless()
