"""What a plugin is given and gives back, for `skillkit doctor`."""

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Literal

from skillkit._items import Item

__all__ = ["Checkup", "Finding", "Listing", "namesakes"]


@dataclass(frozen=True)
class Finding:
    """An `error` means that something is missing or doubled now; a `warning`, that it may be."""

    message: str
    remedy: str
    severity: Literal["error", "warning"] = "warning"


@dataclass(frozen=True, kw_only=True)
class Checkup:
    """Where a plugin may look for its harness's own state. It only reads."""

    project: Path
    home: Path
    user_folder: Path
    packages: Sequence[str] = ()
    """The native packages that would hold the same items as the managed install."""


@dataclass(frozen=True)
class Listing:
    """How a harness would list some skills to the model. Sizes are in characters."""

    size: int
    """With every description whole."""
    budget: int | None = None
    _: KW_ONLY
    dropped: int = 0
    """Descriptions that are left out."""
    cut: int = 0
    """Descriptions that are shortened."""
    setting: str = ""
    """What would raise the budget enough, such as `key = 2 in config.toml`."""
    is_writable: bool = False
    """Whether `fit_budget = true` writes that setting."""

    @property
    def fits(self) -> bool:
        return not (self.dropped or self.cut)


def namesakes(items: Iterable[Item], folder: Path, pattern: str, project: Path) -> list[Path]:
    """The files in `folder` that bear an item's name, by a pattern such as `{}/SKILL.md`.

    A link to the project's own copy of a skill is none.
    """
    paths = (folder / pattern.format(item.name) for item in items)
    shared = (project / ".agents/skills").resolve()
    return [path for path in paths if path.exists() and not path.resolve().is_relative_to(shared)]
