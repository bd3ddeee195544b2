"""The plugin contract. An entry point in the group `skillkit` names a harness and points at a module
that implements these hooks: with functions marked `@skillkit.hookimpl`, with a `skillkit_declaration` from
`skillkit.declarative`, or with both. All hooks are optional, and none may write.
"""

# mypy: disable-error-code="empty-body"
from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import pluggy

if TYPE_CHECKING:
    from skillkit._model.artifacts import Artifact, Note
    from skillkit._model.checkup import Checkup, Finding, Listing
    from skillkit._model.harness import Discovery, Harness, Maintainer, NextStep, Release
    from skillkit._model.headless import Headless
    from skillkit._model.items import Skill
    from skillkit._render.request import Request

hookspec = pluggy.HookspecMarker("skillkit")
hookimpl = pluggy.HookimplMarker("skillkit")


@hookspec(firstresult=True)
def skillkit_harness() -> Harness:
    """Describe the harness: its folders, the instruction files that it reads, its own commands."""


@hookspec(firstresult=True)
def skillkit_discover(folder: Path) -> Discovery:
    """Say whether the harness is in use in `folder`, and where items lie there in a format of its own."""


@hookspec(firstresult=True)
def skillkit_render(request: Request) -> Iterable[Artifact | Note]:
    """Return the artifacts that deliver `request` exactly once, and a note for what cannot be expressed."""


@hookspec(firstresult=True)
def skillkit_install(request: Request) -> Iterable[NextStep]:
    """Return what else makes the artifacts take effect: native install commands, trust, approval."""


@hookspec(firstresult=True)
def skillkit_yield_to_managed(request: Request, package: str) -> Iterable[Artifact]:
    """Return the artifacts that make the native `package` inactive beside this managed install."""


@hookspec(firstresult=True)
def skillkit_release_notes(release: Release) -> str:
    """Return this harness's section of the release notes as Markdown, or an empty string."""


@hookspec(firstresult=True)
def skillkit_headless() -> Headless:
    """Say how the harness runs without a UI, against a given model endpoint."""


@hookspec(firstresult=True)
def skillkit_maintainer(folders: Sequence[str]) -> Maintainer:
    """Say how the harness is started to maintain the project's own rules, which lie in `folders`."""


@hookspec(firstresult=True)
def skillkit_listing(request: Request, skills: Sequence[Skill]) -> Listing:
    """Predict how the harness lists `skills`, which are in order of name, under the project's settings."""


@hookspec(firstresult=True)
def skillkit_diagnose(request: Request, checkup: Checkup) -> Iterable[Finding]:
    """Return what on this machine keeps items from arriving once: trust, approval, other copies."""
