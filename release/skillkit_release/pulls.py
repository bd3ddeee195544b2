"""A pull request: the fields of GitHub's JSON that a release uses."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import AliasPath, Field

from skillkit_release.settings import Intent, Labels


@dataclass(frozen=True)
class Label:
    name: str


@dataclass(frozen=True)
class PullRequest:
    number: int
    title: str
    labels: tuple[Label, ...]
    body: str | None = None
    author: Annotated[str, Field(validation_alias=AliasPath("user", "login"))] = ""
    base_branch: Annotated[str, Field(validation_alias=AliasPath("base", "ref"))] = ""
    state: str = "open"
    merged_at: str | None = None
    """Set if it was merged. `state` cannot tell, as an abandoned pull request is closed too."""
    merge_commit_sha: str | None = None
    """Once it is merged: its merge commit, its squashed commit, or the last of its rebased ones."""
    updated_at: str = ""

    @property
    def label_names(self) -> list[str]:
        return [label.name for label in self.labels]

    @property
    def is_dependabots(self) -> bool:
        return self.author == "dependabot[bot]"

    def intent(self, labels: Labels) -> Intent | None:
        """The release that its labels ask for. Dependabot's describe the dependency, so they do not count."""
        intents = labels.intents(self.label_names)
        return intents[0] if intents and not self.is_dependabots else None
