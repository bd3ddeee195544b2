"""The skillkit plugin for Cursor. It follows Cursor's documentation: Cursor cannot run against a mock."""

from collections.abc import Iterator
from pathlib import Path

from skillkit import (
    Artifact,
    Discovery,
    Harness,
    Location,
    NextStep,
    Note,
    Release,
    Request,
    UserFiles,
    hookimpl,
)
from skillkit.checkup import Checkup, Finding
from skillkit_cursor import pack, render

_BUILTIN_COMMANDS = """
    about ask clear commands compress debug feedback help logout mcp model plan quit resume rules sandbox
    summarize usage vim
"""


def _instruction_files(files: UserFiles) -> list[str]:
    return list({files.real(path): path for path in ("AGENTS.md", "CLAUDE.md")}.values())


@hookimpl
def skillkit_harness() -> Harness:
    return Harness(
        "Cursor",
        folder=".cursor",
        user_folders=["~/.cursor"],
        instructions=_instruction_files,
        builtin_commands=_BUILTIN_COMMANDS.split(),
        packs=True,
    )


@hookimpl
def skillkit_discover(folder: Path) -> Discovery:
    legacy = Location("rule", folder / ".cursorrules", name="cursorrules", instructions=True)
    return Discovery((folder / ".cursor").exists() or legacy.path.exists(), [legacy])


@hookimpl
def skillkit_render(request: Request) -> Iterator[Artifact | Note]:
    return pack.render(request) if request.target == "package" else render.managed(request)


@hookimpl
def skillkit_install(request: Request) -> Iterator[NextStep]:
    if request.target == "package":
        local = f"~/.cursor/plugins/local/{request.package.name}"
        yield NextStep(f"copy {request.package.root / request.folder} to {local}, and reload the window")
    if request.target == "project" and request.runtime(rules=False).events:
        yield NextStep("trust the workspace, or it skips the hooks")
    if request.mcp:
        yield NextStep("enable the MCP servers in its settings")


@hookimpl
def skillkit_diagnose(request: Request, checkup: Checkup) -> Iterator[Finding]:
    for package in checkup.packages:
        if (folder := checkup.user_folder / "plugins/local" / package).exists():
            message = f"the plugin {package} cannot be switched off for one project, so its items come twice"
            yield Finding(message, f"Remove {folder}, or uninstall skillkit's files for Cursor.", "error")
    roots = (checkup.home / name for name in (".cursor", ".agents", ".claude", ".codex"))
    effect = "your own skill may be listed beside the project's"
    yield from checkup.namesakes(request.skills, effect, *(root / "skills/{}/SKILL.md" for root in roots))


@hookimpl
def skillkit_release_notes(release: Release) -> str:
    return release.markdown()
