"""Small helpers for messages."""

from collections.abc import Sequence
from pathlib import Path


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def shown(path: Path, base: Path) -> str:
    """From `base`, if it lies there."""
    return (path.relative_to(base) if path.is_relative_to(base) else path).as_posix()


def some(names: Sequence[str], most: int = 3) -> str:
    if len(names) <= most + 1:
        return ", ".join(names)
    return f"{', '.join(names[:most])} and {len(names) - most} more"
