"""Where Claude Code's instructions lie."""

from collections.abc import Iterator
from pathlib import Path

from skillkit._model.harness import Location


def locations(folder: Path) -> Iterator[Location]:
    yield Location("rule", folder / "CLAUDE.md", name="claude-instructions", instructions=True)
    yield Location(
        "rule", folder / ".claude/CLAUDE.md", name="claude-project-instructions", instructions=True
    )
