"""Asking a repository what its refs point at."""

import re

from skillkit._base.errors import Problem, UsageError
from skillkit._sources import git_program, tags
from skillkit._sources.spec import GitSource, Revision

COMMIT = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_ABBREVIATED_COMMIT = re.compile(r"[0-9a-f]{7,64}")


class Refs:
    """A source's own ref and all the tags of its repository, as they are now."""

    def __init__(self, source: GitSource) -> None:
        self._source = source
        self._ref = source.ref or "HEAD"
        patterns = ["refs/tags/*"] if tags.is_range(self._ref) else [self._ref, "refs/tags/*"]
        listing = git_program.output(source, git_program.run("ls-remote", "--", source.url, *patterns))
        # An annotated tag comes twice, the second time with its commit.
        lines = (line.partition("\t") for line in listing.splitlines())
        self._commits = {name.removesuffix("^{}"): commit for commit, _, name in lines}
        self.tags: dict[str, str] = {
            name.removeprefix("refs/tags/"): commit
            for name, commit in self._commits.items()
            if name.startswith("refs/tags/")
        }

    def resolve(self) -> Revision:
        ref = self._ref
        if tags.is_range(ref):
            if version := tags.newest(self.tags, within=ref):
                return Revision(self.tags[version.tag], version.tag)
            raise self._missing(f"has no tag in the range {ref}")
        for name in (ref, f"refs/tags/{ref}", f"refs/heads/{ref}"):
            if name in self._commits:
                return Revision(self._commits[name])
        if _ABBREVIATED_COMMIT.fullmatch(ref):
            return Revision(ref)
        if meant := tags.other_spelling(ref, self.tags):
            raise UsageError(
                Problem(f"has no branch or tag '{ref}'; did you mean '{meant}'?", self._source.text)
            )
        raise self._missing(f"has no branch or tag '{ref}'")

    def _missing(self, cause: str) -> UsageError:
        newest = tags.newest(self.tags)
        return UsageError(
            Problem(f"{cause}; its newest version is {newest.tag}" if newest else cause, self._source.text)
        )
