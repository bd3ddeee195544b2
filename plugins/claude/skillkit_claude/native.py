"""What Claude Code reads."""

import re
from pathlib import Path

from skillkit import Discovery, Location, UserFiles

MEMORY_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
_POSITION = re.compile(r"(?<!\\)\$([0-8])(?!\d|[.,]\d)")


def instruction_files(files: UserFiles) -> list[str]:
    """AGENTS.md is only a fallback. A file that is both imported and read comes once."""
    present = [path for path in MEMORY_FILES if files.has(path)] or ["AGENTS.md"]
    paths = (path for first in present for path in (first, *files.imports(first)))
    return list({files.real(path): path for path in paths}.values())


def discover(folder: Path) -> Discovery:
    locations = [
        Location("command", folder / ".claude/commands", translate=_count_from_one),
        Location("rule", folder / "CLAUDE.md", name="claude-instructions", instructions=True),
        Location("rule", folder / ".claude/CLAUDE.md", name="claude-project-instructions", instructions=True),
    ]
    if (folder / ".claude-plugin").is_dir():
        locations.append(Location("command", folder / "commands", translate=_count_from_one_if_from_zero))
    return Discovery(any((folder / name).exists() for name in (".claude", *MEMORY_FILES)), locations)


def _count_from_one(text: str) -> str:
    return _POSITION.sub(lambda match: f"${int(match[1]) + 1}", text)


def _count_from_one_if_from_zero(text: str) -> str:
    """Published plugins count both ways, and only a `$0` tells."""
    return _count_from_one(text) if "0" in _POSITION.findall(text) else text
