"""The notes and steps that this user has been shown for a project. Losing the record only repeats them."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import platformdirs


class AlreadySaid:
    def __init__(self, project: Path, *, is_new: bool) -> None:
        """A project that `is_new` has been told nothing, whatever once lay in its folder."""
        self._path = platformdirs.user_cache_path("skillkit") / "reports" / _digest(str(project))
        self._before: set[str] = set()
        self._now: set[str] = set()
        with suppress(OSError, ValueError):
            self._before = set() if is_new else set(self._path.read_text("ascii").split())

    def is_news(self, facts: Iterable[object]) -> bool:
        """Whether any of `facts` was not in the last report. All are part of this one."""
        digests = {_digest(repr(fact)) for fact in facts}
        self._now |= digests
        return not digests <= self._before

    def save(self, *, keep_earlier: bool) -> None:
        digests = self._now | self._before if keep_earlier else self._now
        with suppress(OSError):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.write_text("\n".join(sorted(digests)), "ascii")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
