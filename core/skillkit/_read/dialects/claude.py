"""Items written for Claude Code, whose commands count their arguments from `$0`."""

import re
from collections.abc import Iterator
from pathlib import Path

from skillkit._base.disk import disk
from skillkit._model.harness import Location

_POSITION = re.compile(r"(?<!\\)\$([0-8])(?!\d|[.,]\d)")


def locations(folder: Path) -> Iterator[Location]:
    yield Location("command", folder / ".claude/commands", translate=_count_from_one)
    yield Location("rule", folder / "CLAUDE.md", name="claude-instructions", instructions=True)
    yield Location(
        "rule", folder / ".claude/CLAUDE.md", name="claude-project-instructions", instructions=True
    )
    if disk.is_dir(folder / ".claude-plugin"):
        yield Location("command", folder / "commands", translate=_count_from_one_if_from_zero)


def _count_from_one(text: str) -> str:
    return _POSITION.sub(lambda match: f"${int(match[1]) + 1}", text)


def _count_from_one_if_from_zero(text: str) -> str:
    """Published plugins count both ways, and only a `$0` tells."""
    return _count_from_one(text) if "0" in _POSITION.findall(text) else text
