"""The repository that is released: its clone, its settings, its tags and its GitHub API, if any."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from skillkit_release.git import Git
from skillkit_release.github import GitHub
from skillkit_release.merges import Merges, MergeSearch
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

    def is_tagged(self, tag: Tag) -> bool:
        return tag.name in self.published_tags

    def is_half_published(self, tag: Tag) -> bool:
        """Whether a run began this release and did not end. A tag that is only a starting point is not."""
        if not self.github:
            return self.git.is_unfinished(tag.name)
        if not self.is_tagged(tag) or self.github.has_release(tag.name):
            return False
        previous = self.last_release(before=tag.version)
        return self.github.is_our_tag(tag.name) or bool(previous and self.github.has_release(previous.name))

    def merges(self, after: Tag | None, until: str, *, open_too: bool = False) -> Merges:
        """The pull requests that were merged into the branch after a tag, up to the commit `until`."""
        if not self.github:
            return Merges([], [])
        start = after.commit if after else None
        return MergeSearch(self.git, self.github, self.branch, start, until, open_too=open_too).run()
