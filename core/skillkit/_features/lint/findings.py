"""What lint can find. A code is public: people name it in corpus.toml, so it never changes its meaning."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Severity = Literal["error", "warning"]

CODES: dict[str, Severity] = {
    "unreadable": "error",
    "frontmatter": "error",
    "unknown-key": "warning",
    "empty-body": "warning",
    "name-clash": "warning",
    "description-missing": "warning",
    "description-length": "error",
    "description-tag": "error",
    "description-when": "warning",
    "skill-file": "error",
    "skill-name": "error",
    "skill-description": "error",
    "skill-key": "error",
    "skill-extension": "warning",
    "skill-paths": "error",
    "skill-value": "error",
    "skill-yaml": "error",
    "skill-length": "error",
    "unlinked-file": "error",
    "contents": "error",
    "bare-reference": "warning",
    "dated-claim": "warning",
    "verification": "error",
    "dead-link": "error",
    "bad-glob": "error",
    "living-rule": "warning",
    "unknown-tool": "error",
    "tool-vocabulary": "error",
    "unknown-skill": "warning",
    "template": "error",
    "template-off": "warning",
    "unused-variable": "error",
    "profile": "error",
    "listing-budget": "error",
    "evaluation": "error",
    "lint-setting": "error",
}


@dataclass(frozen=True)
class Edit:
    """Puts `lines` in the place of the lines from `start` up to, but without, `end`."""

    start: int
    end: int
    lines: Sequence[str] = ()
    drops_bom: bool = False


@dataclass(frozen=True)
class Finding:
    code: str
    path: Path
    line: int
    message: str
    remedy: str
    edit: Edit | None = None
    """What `--fix` does about it."""

    @property
    def severity(self) -> Severity:
        return CODES[self.code]
