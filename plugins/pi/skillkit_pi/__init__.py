"""The skillkit plugin for Pi."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from skillkit import (
    Artifact,
    Discovery,
    Harness,
    Location,
    Maintainer,
    NextStep,
    Note,
    Release,
    Request,
    UserFiles,
    hookimpl,
)
from skillkit.checkup import Checkup, Finding
from skillkit_pi import maintainer, pack, render

if TYPE_CHECKING:
    from skillkit.headless import Headless

_BUILTIN_COMMANDS = """
    bug changelog clone compact copy export fork hotkeys import llama login logout mcp model name new quit
    reload resume scoped-models session settings share thinking tree trust
"""


def _instruction_files(files: UserFiles) -> list[str]:
    return [name for name in render.CONTEXT_FILES if files.has(name)][:1]


@hookimpl
def skillkit_harness() -> Harness:
    return Harness(
        "Pi",
        folder=".pi",
        user_folders=["$PI_CODING_AGENT_DIR", "~/.pi/agent"],
        instructions=_instruction_files,
        builtin_commands=_BUILTIN_COMMANDS.split(),
        packs=True,
    )


@hookimpl
def skillkit_discover(folder: Path) -> Discovery:
    prompts = Location(
        "command", folder / ".pi/prompts", translate=lambda text: text.replace("$@", "$ARGUMENTS")
    )
    return Discovery((folder / ".pi").exists(), [prompts])


@hookimpl
def skillkit_render(request: Request) -> Iterator[Artifact | Note]:
    return pack.render(request) if request.target == "package" else render.managed(request)


@hookimpl
def skillkit_install(request: Request) -> Iterator[NextStep]:
    if request.target == "package":
        yield NextStep(
            "install the package", ["pi", "install", "-l", str(request.package.root / request.folder)]
        )
    if request.target == "project":
        yield NextStep(
            "start it in the project's root and trust the project when asked (without a UI: --approve)"
        )


@hookimpl
def skillkit_diagnose(request: Request, checkup: Checkup) -> Iterator[Finding]:
    project, user = checkup.project, checkup.user_folder
    decisions = (checkup.value(user / "trust.json", str(folder)) for folder in (project, *project.parents))
    by_default = checkup.value(user / "settings.json", "defaultProjectTrust") == "always"
    if not next((decision for decision in decisions if decision is not None), by_default):
        remedy = "Start `pi` in the project's root and trust it; without a UI, pass --approve."
        yield Finding(
            "the project is not trusted, so its skills, commands and extensions are skipped", remedy
        )
    roots = (user, checkup.home / ".agents")
    effect = "the project's skill hides your own"
    yield from checkup.namesakes(request.skills, effect, *(root / "skills/{}/SKILL.md" for root in roots))


@hookimpl
def skillkit_release_notes(release: Release) -> str:
    return release.markdown(from_registry=["pi", "install", "-l", f"npm:{release.package}"])


@hookimpl
def skillkit_maintainer() -> Maintainer:
    return maintainer.MAINTAINER


@hookimpl
def skillkit_headless() -> "Headless":
    from skillkit_pi.headless import PiHeadless

    return PiHeadless()
