"""What a plugin is given and gives back, for `skillkit doctor`."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Any, Literal

from skillkit._base.paths import SKILLS
from skillkit._base.text import first_few
from skillkit._formats.editors.files import value_in
from skillkit._model.items import Item


@dataclass(frozen=True)
class Finding:
    """An `error` means that something is missing or doubled now; a `warning`, that it may be.

    A `note` means that nothing is wrong.
    """

    message: str
    remedy: str
    severity: Literal["error", "warning", "note"] = "warning"


@dataclass(frozen=True, kw_only=True)
class Checkup:
    """Where a plugin may look for its harness's own state. It only reads."""

    project: Path
    home: Path
    user_folder: Path
    packages: Sequence[str] = ()
    """The native packages that would hold the same items as the managed install."""
    working_folder: Path | None = None
    """Where the user is, and so would start the harness."""

    def value(self, path: Path, *key: str) -> Any:
        """What a JSON, JSONC or TOML file holds at `key`; None if the file or the key is not there."""
        return value_in(path, key)

    def namesakes(self, items: Iterable[Item], effect: str, *patterns: Path) -> Iterator[Finding]:
        """A finding, if files that bear the items' names exist by patterns such as `skills/{}/SKILL.md`.

        A link to the project's own copy of a skill is none.
        """
        shared = (self.project / SKILLS).resolve()
        paths = (Path(item.name.join(str(pattern).rsplit("{}", 1))) for item in items for pattern in patterns)
        if found := [str(p) for p in paths if p.exists() and not p.resolve().is_relative_to(shared)]:
            yield Finding(f"{effect}: {first_few(found, 2)}", "Remove or rename one of each pair.")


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
