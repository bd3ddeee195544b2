"""Deciding whether to release this commit, and as which version."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from skillkit import SkillkitError, UsageError
from skillkit.cli import warn
from skillkit_release.merges import Merges
from skillkit_release.pulls import PullRequest
from skillkit_release.repository import Repository, Tag
from skillkit_release.settings import BUMPS, Intent, Labels
from skillkit_release.versions import ZERO, Stage, Version


@dataclass(frozen=True)
class VersionRequest:
    """The options --labels, --version and --pre."""

    labels: list[str] | None = None
    version: Version | None = None
    stage: Stage | None = None

    @property
    def is_prerelease(self) -> bool:
        return bool(self.stage or (self.version and self.version.stage))


@dataclass(frozen=True)
class Decision:
    """The version to release, if any, and why."""

    reason: str
    explanation: str
    previous: Tag | None
    tag: Tag | None = None
    """The tag to release, which need not exist yet. `None` if there is nothing to release."""
    pulls: Sequence[PullRequest] = ()
    unfinished: Tag | None = None
    """The release of an earlier commit that is half published, and must be finished first."""


def decide(repository: Repository, request: VersionRequest, *, again: bool = False) -> Decision:
    """Choose the version. With `again`, a commit that is already released gets that version again."""
    decision = _choose(repository, request, again=again)
    previous = decision.previous
    if request.is_prerelease or decision.reason in ("not-merged", "already-released"):
        return decision
    # A higher --version for the very same commit takes its place.
    if previous and previous.commit != repository.git.head and repository.is_half_published(previous):
        return replace(decision, unfinished=previous)
    return decision


def resume(repository: Repository, tag: Tag) -> Decision:
    """The decision of the run that made this tag."""
    return _release(repository, tag, "unfinished", f"{tag.name} is half published")


def _choose(repository: Repository, request: VersionRequest, *, again: bool) -> Decision:
    last = repository.last_release()
    if own := _tag_on_head(repository, request):
        github = repository.github
        if github and not github.has_release(own.name):
            return _release(repository, own, "unfinished", f"{own.name} has no GitHub release yet")
        explanation = f"this commit is tagged {own.name}"
        if again:
            return _release(repository, own, "already-released", explanation)
        return Decision("already-released", explanation, last)
    if later := _later_release(repository):
        return Decision("already-released", f"this commit is part of {later.name}", last)
    if not (request.is_prerelease or _is_merged(repository)):
        return Decision("not-merged", f"this commit is not merged into {repository.branch}", last)
    if request.version:
        floor = last.version if last else ZERO
        if request.version <= floor:
            raise UsageError(f"--version {request.version} must be higher than {floor}")
        return _release(repository, _new_tag(repository, request.version), "version", "the version was given")
    return _by_labels(repository, request, last)


def _tag_on_head(repository: Repository, request: VersionRequest) -> Tag | None:
    """The tag on this commit that matches the request, if an earlier run made one."""
    own = [tag for tag in repository.tags if tag.commit == repository.git.head]
    if request.version:
        return next((tag for tag in own if tag.version == request.version), None)
    return max((tag for tag in own if tag.version.stage in (None, request.stage)), default=None)


def _later_release(repository: Repository) -> Tag | None:
    names = repository.git.tags_containing_head()
    later = (tag for tag in repository.tags if tag.name in names and tag.commit != repository.git.head)
    return next((tag for tag in later if not tag.version.stage), None)


def _is_merged(repository: Repository) -> bool:
    return not repository.github or repository.github.is_on_branch(repository.git.head, repository.branch)


def _by_labels(repository: Repository, request: VersionRequest, last: Tag | None) -> Decision:
    if request.labels is None and not repository.github:
        raise UsageError(
            "there is no forge to ask for pull requests",
            remedy="Give --repository OWNER/NAME or set GITHUB_REPOSITORY; or give --labels or --version.",
        )
    settings = repository.settings
    merges = repository.merges(last, repository.git.head, open_too=request.is_prerelease)
    if merges.disagreements and request.labels is None:
        raise SkillkitError(
            *merges.disagreements,
            remedy="A label could be lost. If the merge is new, repeat the command in a minute. "
            "Otherwise choose the release yourself, with --labels or --version.",
        )
    pulls = _pulls_with_warnings(merges)
    asked = _intents(settings.labels, request, pulls)
    bump = next((intent for intent in BUMPS if intent in asked), None)
    if not bump:
        return Decision(*_why_no_release(settings.labels, request, pulls), last, pulls=pulls)
    if last or not settings.first_version:
        version = (last.version if last else ZERO).bump(bump)
    else:
        version = Version.parse(settings.first_version)
    if request.stage:
        version = version.prerelease(request.stage, (tag.version for tag in repository.tags))
    explanation = f"{asked[bump]} asks for a {bump} release"
    return Decision(bump, explanation, last, _new_tag(repository, version), pulls)


def _intents(
    labels: Labels, request: VersionRequest, pulls: Sequence[PullRequest]
) -> dict[Intent | None, str]:
    """Each intent that is asked for, with who asks: a pull request's number, or `--labels`."""
    if request.labels is not None:
        return dict.fromkeys(labels.intents(request.labels)[:1], "--labels")
    return {pull.intent(labels): f"#{pull.number}" for pull in pulls}


def _why_no_release(labels: Labels, request: VersionRequest, pulls: Sequence[PullRequest]) -> tuple[str, str]:
    """The reason and the explanation for no release, taken from the newest pull request."""
    if request.labels is None and not pulls:
        return "no-pull-request", "no pull request was merged since the last release"
    if request.labels is None and pulls[-1].is_dependabots:
        return "dependabot", f"#{pulls[-1].number} is Dependabot's"
    newest = _intents(labels, request, pulls[-1:])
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
    if repository.settings.corpus:
        _check_order(version, repository.tags)
    return tag


def _check_order(version: Version, tags: Sequence[Tag]) -> None:
    """Python puts `dev` before `alpha` and `beta`. npm and the harnesses sort them by the alphabet."""
    for tag in tags:
        if not version.sorts_alike(tag.version):
            raise UsageError(
                f"npm and Python would disagree on whether {version} comes after {tag.version}",
                remedy=f"Go on with --pre {tag.version.stage}, or with --pre rc.",
            )


def _release(repository: Repository, tag: Tag, reason: str, explanation: str) -> Decision:
    previous = repository.last_release(before=tag.version)
    merges = repository.merges(previous, tag.commit, open_too=bool(tag.version.stage))
    return Decision(reason, explanation, previous, tag, _pulls_with_warnings(merges))


def _pulls_with_warnings(merges: Merges) -> list[PullRequest]:
    """The pull requests. One that may be missing is only warned of, as the version does not depend on it."""
    for problem in merges.disagreements:
        warn(f"the notes may lack a change: {problem}")
    return merges.pulls
