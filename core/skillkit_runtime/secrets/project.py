"""The secrets of the project that the agent works in."""

from __future__ import annotations

import json
import os
import re
import time

from skillkit_runtime import Json
from skillkit_runtime.paths import ignores_case, inside, repository_of
from skillkit_runtime.secrets import SETTINGS, finding
from skillkit_runtime.secrets.formats import named_values
from skillkit_runtime.secrets.values import Values

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

SECONDS = 5
"""For finding, reading and hiding, well within the time that a harness gives the engine."""
_MOST_BYTES = 1 << 20


class Secrets:
    def __init__(self, managed: str, state: str, cwd: str) -> None:
        with open(os.path.join(managed, SETTINGS), "rb") as file:
            self.settings: Json = json.load(file)
        self._state = state
        checkout = repository_of(cwd)
        is_project = self.settings["scope"] == "project"
        project = os.path.dirname(os.path.dirname(managed)) if is_project else checkout
        # A linked worktree may lie outside the project, with files of its own.
        is_worktree = os.path.isfile(os.path.join(checkout, ".git"))
        is_elsewhere = is_worktree and inside(project, checkout) is None
        self._roots = [project, checkout] if is_elsewhere else [project]
        self.deadline = time.monotonic() + SECONDS

    def values(self) -> Values:
        """As they are now. Raises if they cannot all be known."""
        return Values(self._named())

    def _named(self) -> Iterator[tuple[str, str]]:
        paths = finding.in_home(self.settings)
        for root in self._roots:
            paths += finding.in_project(self.settings, root, self._state, ignores_case(root), self.deadline)
        for path in paths:
            self.check_time()
            yield from values_in(path)
        yield from _variables(self.settings["variables"])

    def check_time(self) -> None:
        if time.monotonic() > self.deadline:
            raise TimeoutError(f"it took more than {SECONDS} s")


def values_in(path: str) -> Iterator[tuple[str, str]]:
    """Of a file that is binary, or that the agent's own commands cannot read either, there are none."""
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return iter(())
    with open(path, "rb") as file:
        data = file.read(_MOST_BYTES + 1)
    is_utf_16 = data.startswith((b"\xff\xfe", b"\xfe\xff"))  # as Windows PowerShell's `>` writes
    if b"\0" in data and not is_utf_16:
        return iter(())
    if len(data) > _MOST_BYTES:
        raise ValueError(f"{path} is too large to be a file of secrets; take it out of [secrets]")
    return named_values(
        data.decode("utf-16" if is_utf_16 else "utf-8-sig", "replace"), os.path.basename(path)
    )


def _variables(patterns: list[str]) -> Iterator[tuple[str, str]]:
    """Names match in any letter case, as on Windows."""
    if patterns:
        is_secret = re.compile("|".join(patterns), re.IGNORECASE).fullmatch
        yield from ((name, value) for name, value in os.environ.items() if is_secret(name))
