"""A pull request: the part of GitHub's JSON that a release goes by."""

from msgspec import Struct

from skillkit_release.settings import Intent, Labels


class Label(Struct, frozen=True):
    name: str


class _User(Struct, frozen=True):
    login: str


class _Branch(Struct, frozen=True):
    ref: str


class PullRequest(Struct, frozen=True):
    number: int
    title: str
    labels: tuple[Label, ...]
    body: str | None = None
    user: _User | None = None
    base: _Branch | None = None
    state: str = "open"
    merged_at: str | None = None
    """The only sign of a merge: an abandoned pull request is closed too."""

    @property
    def label_names(self) -> list[str]:
        return [label.name for label in self.labels]

    @property
    def is_dependabots(self) -> bool:
        return self.user is not None and self.user.login == "dependabot[bot]"

    def is_for(self, branch: str) -> bool:
        return self.base is not None and self.base.ref == branch

    def intent(self, labels: Labels) -> Intent | None:
        """Dependabot's labels tell how far the dependency moved, and so ask for nothing."""
        return None if self.is_dependabots else next(iter(labels.intents(self.label_names)), None)
