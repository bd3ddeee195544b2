"""The options that the release commands share."""

from typing import Annotated

import typer

from skillkit import UsageError
from skillkit.cli import split_names
from skillkit_release.decision import VersionRequest
from skillkit_release.versions import Stage, Version

Labels = Annotated[
    list[str] | None, typer.Option("--labels", metavar="A,B", help="Go by these, and not by pull requests.")
]
ExactVersion = Annotated[str | None, typer.Option("--version", metavar="X.Y.Z", help="Release this version.")]
Pre = Annotated[Stage | None, typer.Option("--pre", help="Make a prerelease of the next version.")]
GitHubName = Annotated[
    str | None,
    typer.Option(
        "--repository", metavar="OWNER/NAME", envvar="GITHUB_REPOSITORY", help="Its name on GitHub."
    ),
]
Index = Annotated[
    str, typer.Option("--index", metavar="URL", envvar="SKILLKIT_INDEX", help="The index, as pip reads it.")
]
UploadUrl = Annotated[
    str,
    typer.Option("--upload-url", metavar="URL", envvar="SKILLKIT_UPLOAD_URL", help="Where it takes files."),
]
Registry = Annotated[
    str, typer.Option("--registry", metavar="URL", envvar="SKILLKIT_REGISTRY", help="The npm registry.")
]
NoLint = Annotated[bool, typer.Option("--no-lint", help="Go on even if the corpus has lint errors.")]


def version_request(labels: list[str] | None, version: str | None, stage: Stage | None) -> VersionRequest:
    """Check the options. An empty --version is ignored, so that a workflow can pass on a blank input."""
    if not (version and version.strip()):
        return VersionRequest(split_names(labels), stage=stage)
    if labels or stage:
        raise UsageError("--version goes with neither --labels nor --pre")
    try:
        return VersionRequest(version=Version.parse(version))
    except ValueError as error:
        raise UsageError(f"--version: {error}") from None
