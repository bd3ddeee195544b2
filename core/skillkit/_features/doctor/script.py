"""The steps that the mock plays in a probe, and what the harness answered to each."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from skillkit._drive.session import Transcript
from skillkit._features.doctor import samples
from skillkit._model.headless import Shell, Turn, Write
from skillkit._model.items import Rule


class Script:
    """One step to a turn, so that each answer can be told from the others."""

    def __init__(self, scratch: Path, before_write_rules: Sequence[Rule]) -> None:
        self.scratch = scratch
        self.steps: list[Turn] = []
        self.env: dict[str, str] = {}
        self._before_write_rules = before_write_rules

    def add(self, step: Turn) -> int:
        """Returns the step's number."""
        self.steps.append(step)
        return len(self.steps) - 1

    def sample(self, globs: Sequence[str], stem: str) -> str | None:
        """A path in the scratch copy that `globs` take. No globs take any path."""
        paths = samples.paths_for(globs or ["*.txt"], stem)
        return next(filter(self.is_inside, paths), None)

    def is_inside(self, path: str) -> bool:
        return (self.scratch / path).resolve().is_relative_to(self.scratch)

    def can_create(self, path: str) -> bool:
        file = self.scratch / path
        return not file.exists() and not any(parent.is_file() for parent in file.parents)

    def plant(self, path: str, text: str) -> bool:
        """Create a file before the run, unless something is in its place."""
        if not self.can_create(path):
            return False
        (self.scratch / path).parent.mkdir(parents=True, exist_ok=True)
        (self.scratch / path).write_bytes(text.encode())
        return True

    def write(self, path: str, text: str = "probe\n") -> int:
        """Create a file as a model would: once more, if a rule holds it back. Returns the first step."""
        first = self.add(Write(path, text))
        if any(samples.takes(rule.globs, path) for rule in self._before_write_rules):
            self.add(Write(path, text))
        return first

    def change(self, path: str) -> int:
        """A harness refuses its write tool for a file that exists, before any hook is asked."""
        if self.can_create(path):
            return self.add(Write(path, "probe\n"))
        return self.add(Shell(f"echo >> {shlex.quote(f'./{path}')}"))


def answer_has(transcript: Transcript, step: int, text: str) -> bool:
    """Whether `text` came into the conversation with a step."""
    around = transcript.main[step : step + 2]
    return len(around) == 2 and around[1].text.count(text) > around[0].text.count(text)
