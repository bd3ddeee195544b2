"""One version, in the spellings of npm and of PEP 440."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import total_ordering

import semver

from packaging import version as pep440


class Stage(StrEnum):
    """The kinds of prerelease that both spellings have."""

    dev = "dev"
    alpha = "alpha"
    beta = "beta"
    rc = "rc"


_STAGES = {"a": Stage.alpha, "b": Stage.beta, "rc": Stage.rc}


@total_ordering
@dataclass(frozen=True)
class Version:
    base: semver.Version
    stage: Stage | None = None
    number: int = 0

    @classmethod
    def parse(cls, text: str) -> "Version":
        """Read either spelling, or raise `ValueError`."""
        invalid = ValueError(f"'{text}' is not a version such as 1.2.3, 1.2.3-rc.1 or 1.2.3.dev4")
        try:
            parsed = pep440.Version(text)
        except pep440.InvalidVersion:
            raise invalid from None
        # npm has no spelling for these. To PEP 440, npm's prerelease `1.2.3-1` is a post-release.
        is_python_only = (
            parsed.epoch or parsed.local or parsed.is_postrelease or (parsed.pre and parsed.is_devrelease)
        )
        if is_python_only or len(parsed.release) != 3:
            raise invalid
        base = semver.Version(parsed.major, parsed.minor, parsed.micro)
        if parsed.pre:
            return cls(base, _STAGES[parsed.pre[0]], parsed.pre[1])
        return cls(base) if parsed.dev is None else cls(base, Stage.dev, parsed.dev)

    def __str__(self) -> str:
        """As npm and the tags spell it."""
        return f"{self.base}-{self.stage}.{self.number}" if self.stage else str(self.base)

    def __lt__(self, other: "Version") -> bool:
        return pep440.Version(str(self)) < pep440.Version(str(other))

    @property
    def python(self) -> str:
        return str(pep440.Version(str(self)))

    def sorts_alike(self, other: "Version") -> bool:
        """Whether npm and Python put the two in the same order."""
        return (self < other) == (semver.Version.parse(str(self)) < semver.Version.parse(str(other)))

    def bump(self, part: str) -> "Version":
        return Version(self.base.next_version(part))

    def prerelease(self, stage: Stage, taken: Iterable["Version"]) -> "Version":
        """The next prerelease of this version."""
        numbers = [other.number for other in taken if (other.base, other.stage) == (self.base, stage)]
        return Version(self.base, stage, max(numbers, default=0) + 1)


ZERO = Version(semver.Version(0))
