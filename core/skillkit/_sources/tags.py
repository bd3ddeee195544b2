"""Tags as versions, and ranges over them such as `^1.2` and `~1.4`."""

import re
from collections.abc import Iterable
from typing import NamedTuple

_NUMBERS = r"(?P<numbers>\d{1,20}(?:\.\d{1,20}){0,2})"
_TAG = re.compile(rf"(?P<prefix>|.*[-_/@])[vV]?{_NUMBERS}(?P<prerelease>-[\w.-]+)?(?:\+[\w.-]+)?")
_RANGE = re.compile(rf"(?P<operator>[~^])[vV]?{_NUMBERS}")


class Version(NamedTuple):
    numbers: tuple[int, ...]
    is_release: bool
    """False for a prerelease, which comes before the release."""
    precision: int
    """How many numbers the tag has. `v1.2.0` stays where it is, whereas `v1.2` may move."""
    tag: str
    prefix: str
    """Such as `kit-`, in a repository that releases several things."""


def parse_tag(tag: str) -> Version | None:
    if not (found := _TAG.fullmatch(tag)):
        return None
    numbers = _numbers(found["numbers"])
    return Version(_padded(numbers), not found["prerelease"], len(numbers), tag, found["prefix"])


def is_range(ref: str) -> bool:
    return _RANGE.fullmatch(ref) is not None


def newest(tags: Iterable[str], *, within: str = "", prefix: str = "") -> Version | None:
    """The newest release, of those in the range `within` if one is given."""
    versions = [v for v in map(parse_tag, tags) if v and v.is_release and v.prefix == prefix]
    return max((v for v in versions if not within or _allows(within, v)), default=None)


def other_spelling(ref: str, tags: Iterable[str]) -> str:
    """The tag that differs from `ref` only in its `v`, its letter case or its final zeros, or nothing."""

    def plain(tag: str) -> tuple[object, ...]:
        found = _TAG.fullmatch(tag.lower())
        if not found:
            return (tag.lower(),)
        return found["prefix"], _padded(_numbers(found["numbers"])), found["prerelease"]

    return min(
        (tag for tag in tags if plain(tag) == plain(ref)),
        key=lambda tag: abs(len(tag) - len(ref)),
        default="",
    )


def _allows(ref: str, version: Version) -> bool:
    """As in npm: `~` keeps the minor version, and `^` the first number that is not zero."""
    lowest = _numbers(ref.lstrip("~^vV"))
    if ref.startswith("~"):
        fixed = min(len(lowest), 2)
    else:
        fixed = next((place + 1 for place, number in enumerate(lowest) if number), len(lowest))
    return version.numbers[:fixed] == lowest[:fixed] and version.numbers >= _padded(lowest)


def _numbers(text: str) -> tuple[int, ...]:
    return tuple(map(int, text.split(".")))


def _padded(numbers: tuple[int, ...]) -> tuple[int, ...]:
    return (*numbers, 0, 0)[:3]
