"""The skillkit plugin for OpenCode."""

from collections.abc import Iterator, Sequence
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
from skillkit_opencode import maintainer, pack, render

if TYPE_CHECKING:
    from skillkit.headless import Headless

_BUILTIN_COMMANDS = """
    agents clear compact connect continue details editor exit export help init mcps models new quit redo
    resume review sessions share skills status summarize themes thinking undo unshare
"""


def _instruction_files(files: UserFiles) -> list[str]:
    return ["AGENTS.md" if files.has("AGENTS.md") else "CLAUDE.md"]


@hookimpl
def skillkit_harness() -> Harness:
    return Harness(
        "OpenCode",
        folder=".opencode",
        user_folders=["$OPENCODE_CONFIG_DIR", "$XDG_CONFIG_HOME/opencode", "~/.config/opencode"],
        instructions=_instruction_files,
        root_files=["opencode.json", "opencode.jsonc"],
        builtin_commands=_BUILTIN_COMMANDS.split(),
        packs=True,
    )


@hookimpl
def skillkit_discover(folder: Path) -> Discovery:
    singular = [
        Location("agent", folder / ".opencode/agent"),
        Location("command", folder / ".opencode/command"),
    ]
    return Discovery(
        any((folder / name).exists() for name in (".opencode", "opencode.json", "opencode.jsonc")), singular
    )


@hookimpl
def skillkit_render(request: Request) -> Iterator[Artifact | Note]:
    return pack.render(request) if request.target == "package" else render.managed(request)


@hookimpl
def skillkit_install(request: Request) -> Iterator[NextStep]:
    if request.target == "package":
        yield NextStep(
            "install the package", ["opencode", "plugin", str(request.package.root / request.folder)]
        )


@hookimpl
def skillkit_diagnose(request: Request, checkup: Checkup) -> Iterator[Finding]:
    roots = (checkup.user_folder, checkup.home / ".agents", checkup.home / ".claude")
    effect = "your own skill and the project's share a name, and chance decides between them"
    return checkup.namesakes(request.skills, effect, *(root / "skills/{}/SKILL.md" for root in roots))


@hookimpl
def skillkit_release_notes(release: Release) -> str:
    return release.markdown(from_registry=["opencode", "plugin", release.package])


@hookimpl
def skillkit_maintainer(folders: Sequence[str]) -> Maintainer:
    return maintainer.confined_to(folders)


@hookimpl
def skillkit_headless() -> "Headless":
    from skillkit_opencode.headless import OpenCodeHeadless

    return OpenCodeHeadless()
