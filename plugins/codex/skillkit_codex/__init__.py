"""The skillkit plugin for Codex."""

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
from skillkit_codex import doctor, listing, maintainer, native, pack, render

if TYPE_CHECKING:
    from skillkit.headless import Headless


@hookimpl
def skillkit_harness() -> Harness:
    return Harness(
        "Codex",
        folder=".codex",
        user_folders=["$CODEX_HOME", "~/.codex"],
        instructions=native.instruction_files,
        # A command becomes a skill, called as `$name`, so only the bundled skills can be in its way.
        builtin_commands=["imagegen", "openai-docs", "plugin-creator", "skill-creator", "skill-installer"],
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
            "add the marketplace", ["codex", "plugin", "marketplace", "add", str(request.package.root)]
        )
        yield NextStep("install the plugin", ["codex", "plugin", "add", f"{name}@{name}"])
    if request.target == "project":
        yield NextStep("trust the project when asked, or it ignores .codex/ and lists no skill descriptions")
    if request.runtime(rules=True).events or (request.target == "package" and request.rules):
        yield NextStep("approve skillkit's hooks with /hooks, or what they carry is skipped")


@hookimpl
def skillkit_yield_to_managed(request: Request, package: str) -> Iterator[Entry]:
    yield Entry(
        f"{request.folder}/config.toml", ("plugins", f"{package}@{package}", "enabled"), False, displaces=True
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
def skillkit_maintainer(folders: Sequence[str]) -> Maintainer:
    return maintainer.confined_to(folders)


@hookimpl
def skillkit_headless() -> "Headless":
    from skillkit_codex.headless import CodexHeadless

    return CodexHeadless()
