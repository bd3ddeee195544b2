"""The notes and steps that this user has been shown for a project. Losing the record only repeats them."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from skillkit._base.paths import STATE


class ReportedNotes:
    def __init__(self, project: Path) -> None:
        self._path = project / STATE / "reported"
        self._before: set[str] = set()
        self._now: set[str] = set()
        with suppress(OSError, ValueError):
            self._before = set(self._path.read_text("ascii").split())

    def is_new(self, facts: Iterable[object]) -> bool:
        """Whether any of `facts` was not in the last report. All are part of this one."""
        digests = {_digest(repr(fact)) for fact in facts}
        self._now |= digests
        return not digests <= self._before

    def save(self, *, keep_earlier: bool) -> None:
        digests = self._now | self._before if keep_earlier else self._now
        # A link could lead out of the project. Without a state folder, as in a fresh clone, nothing is kept.
        if digests != self._before and self._path.resolve() == self._path.absolute():
            with suppress(OSError):
                self._path.write_text("\n".join(sorted(digests)), "ascii")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
