"""The repository that is released: its clone, its settings, its tags and its GitHub API, if any."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from skillkit_release.git import Git
from skillkit_release.github import GitHub
from skillkit_release.pulls import PullRequest
from skillkit_release.settings import read_settings
from skillkit_release.versions import Version


@dataclass(frozen=True, order=True)
class Tag:
    version: Version
    name: str
    commit: str


class Repository:
    def __init__(self, folder: Path, name_on_github: str | None) -> None:
        self.git = Git(folder)
        self.settings = read_settings(self.git.root)
        self.github = GitHub(name_on_github.strip()) if name_on_github else None

    @cached_property
    def branch(self) -> str:
        return self.settings.branch or (self.github.default_branch() if self.github else "")

    @cached_property
    def published_tags(self) -> dict[str, str]:
        """The commit of each tag on GitHub, or else in the clone."""
        return (self.github or self.git).tags()

    @cached_property
    def tags(self) -> list[Tag]:
        """The version tags, lowest first. GitHub's count too, since a clone can be out of date."""
        prefix = self.settings.tag_prefix
        found = []
        for name, commit in (self.git.tags() | self.published_tags).items():
            if name.startswith(prefix) and name.removeprefix(prefix)[:1].isdecimal():
                with suppress(ValueError):
                    found.append(Tag(Version.parse(name.removeprefix(prefix)), name, commit))
        return sorted(found)

    def tag_of(self, version: Version) -> Tag:
        """The tag that a version has, or else the one that it would get."""
        new = Tag(version, f"{self.settings.tag_prefix}{version}", self.git.head)
        return next((tag for tag in self.tags if tag.version == version), new)

    def last_release(self, before: Version | None = None) -> Tag | None:
        """The highest release in this commit's history. Prereleases do not count."""
        history = self.git.history
        releases = (tag for tag in self.tags if tag.commit in history and not tag.version.stage)
        return max((tag for tag in releases if not before or tag.version < before), default=None)

    def is_latest(self, version: Version) -> bool:
        return not version.stage and all(tag.version.stage or tag.version <= version for tag in self.tags)

    def pulls_since(self, tag: Tag | None, *, open_too: bool = False) -> list[PullRequest]:
        """The pull requests that were merged into the branch after `tag`, oldest first."""
        if not self.github:
            return []
        unseen = self.git.commits_since(tag.commit if tag else None)
        waiting = [self.git.head]
        found: dict[int, PullRequest] = {}
        while waiting:
            if (commit := waiting.pop()) not in unseen:
                continue
            unseen.remove(commit)
            pulls = [
                pull
                for pull in self.github.pulls_of(commit)
                if pull.base_branch == self.branch and (pull.merged_at or (open_too and pull.state == "open"))
            ]
            found |= {pull.number: pull for pull in pulls}
            # A pull request's merge brings only its own commits. Any other merge may bring pull requests.
            parents = self.git.history[commit]
            waiting += parents[:1] if any(pull.merged_at for pull in pulls) else parents
        return sorted(found.values(), key=lambda pull: (not pull.merged_at, pull.merged_at, pull.number))
