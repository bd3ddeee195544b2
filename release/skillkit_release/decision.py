"""Whether this commit is released, and as which version."""

from collections.abc import Sequence
from dataclasses import dataclass

from skillkit import SkillkitError, UsageError
from skillkit_release.pulls import PullRequest
from skillkit_release.repository import Repository, Tag
from skillkit_release.settings import INTENTS, Intent, Labels
from skillkit_release.versions import ZERO, Stage, Version


@dataclass(frozen=True)
class Wish:
    """What the command line asks for, in place of the pull requests' labels."""

    labels: list[str] | None = None
    version: Version | None = None
    stage: Stage | None = None

    @property
    def is_prerelease(self) -> bool:
        return bool(self.stage or (self.version and self.version.stage))


@dataclass(frozen=True)
class Decision:
    reason: str
    explanation: str
    previous: Tag | None
    tag: Tag | None = None
    """What is to be released. It need not exist yet."""
    pulls: Sequence[PullRequest] = ()


def decide(repository: Repository, wish: Wish, *, again: bool = False) -> Decision:
    """With `again`, a release that was made from this very commit is chosen once more."""
    last = repository.last_release()
    if own := _own_tag(repository, wish):
        github = repository.github
        if github and not github.has_release(own.name):
            return _release(repository, own, "unfinished", f"{own.name} has no GitHub release yet")
        explanation = f"this commit is tagged {own.name}"
        if again:
            return _release(repository, own, "already-released", explanation)
        return Decision("already-released", explanation, last)
    if later := _later_release(repository):
        return Decision("already-released", f"this commit is part of {later.name}", last)
    if not (wish.is_prerelease or _is_merged(repository)):
        return Decision("not-merged", f"this commit is not merged into {repository.branch}", last)
    if wish.version:
        if wish.version <= (floor := last.version if last else ZERO):
            raise UsageError(f"--version {wish.version} must be higher than {floor}")
        return _release(repository, _new_tag(repository, wish.version), "version", "the version was given")
    return _by_labels(repository, wish, last)


def _own_tag(repository: Repository, wish: Wish) -> Tag | None:
    """The tag on this commit that the wish has already led to."""
    own = [tag for tag in repository.tags if tag.commit == repository.git.head]
    if wish.version:
        return next((tag for tag in own if tag.version == wish.version), None)
    return max((tag for tag in own if tag.version.stage in (None, wish.stage)), default=None)


def _later_release(repository: Repository) -> Tag | None:
    names = repository.git.tags_containing_head()
    later = (tag for tag in repository.tags if tag.name in names and tag.commit != repository.git.head)
    return next((tag for tag in later if not tag.version.stage), None)


def _is_merged(repository: Repository) -> bool:
    return not repository.github or repository.github.is_on_branch(repository.git.head, repository.branch)


def _by_labels(repository: Repository, wish: Wish, last: Tag | None) -> Decision:
    if wish.labels is None and not repository.github:
        raise UsageError(
            "there is no forge to ask for pull requests",
            remedy="Give --repository OWNER/NAME or set GITHUB_REPOSITORY; or give --labels or --version.",
        )
    settings = repository.settings
    pulls = repository.pulls_since(last, open_too=wish.is_prerelease)
    asked = _asked(settings.labels, wish, pulls)
    bump = next((intent for intent in INTENTS[1:] if intent in asked), None)
    if not bump:
        return Decision(*_why_not(settings.labels, wish, pulls), last, pulls=pulls)
    if last or not settings.first_version:
        version = (last.version if last else ZERO).bump(bump)
    else:
        version = Version.parse(settings.first_version)
    if wish.stage:
        version = version.prerelease(wish.stage, (tag.version for tag in repository.tags))
    explanation = f"{asked[bump]} asks for a {bump} release"
    return Decision(bump, explanation, last, _new_tag(repository, version), pulls)


def _asked(labels: Labels, wish: Wish, pulls: Sequence[PullRequest]) -> dict[Intent | None, str]:
    """Each intent, and who has it."""
    if wish.labels is not None:
        return dict.fromkeys(labels.intents(wish.labels)[:1], "--labels")
    return {pull.intent(labels): f"#{pull.number}" for pull in pulls}


def _why_not(labels: Labels, wish: Wish, pulls: Sequence[PullRequest]) -> tuple[str, str]:
    """The newest pull request gives the reason."""
    if wish.labels is None and not pulls:
        return "no-pull-request", "no pull request was merged since the last release"
    if wish.labels is None and pulls[-1].is_dependabots:
        return "dependabot", f"#{pulls[-1].number} is Dependabot's"
    newest = _asked(labels, wish, pulls[-1:])
    if "none" in newest:
        return "no-release", f"{newest['none']} asks for no release"
    return "no-label", f"{newest.get(None, '--labels')} has none of the labels {labels}"


def _new_tag(repository: Repository, version: Version) -> Tag:
    tag = repository.tag_of(version)
    if tag.commit != repository.git.head:
        raise SkillkitError(
            f"the tag {tag.name} is already on another commit, {tag.commit[:12]}",
            remedy="Bring this branch up to date, or choose another --version.",
        )
    return tag


def _release(repository: Repository, tag: Tag, reason: str, explanation: str) -> Decision:
    previous = repository.last_release(before=tag.version)
    pulls = repository.pulls_since(previous, open_too=bool(tag.version.stage))
    return Decision(reason, explanation, previous, tag, pulls)
