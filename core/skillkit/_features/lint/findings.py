"""Lint's codes and findings. People name codes in corpus.toml, so a code never changes its meaning."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from skillkit._base.errors import Problem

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
    "literal-token": "warning",
    "listing-budget": "error",
    "evaluation": "error",
    "lint-setting": "error",
}


@dataclass(frozen=True)
class Edit:
    """Replaces the lines from `start` up to, but not including, `end` with `lines`."""

    start: int
    end: int
    lines: Sequence[str] = ()
    drops_bom: bool = False


@dataclass(frozen=True, kw_only=True)
class LintFinding(Problem):
    """A problem with a lint code, a remedy, and perhaps the edit that `--fix` makes. Its path is absolute."""

    remedy: str
    edit: Edit | None = None

    @property
    def severity(self) -> Severity:
        return CODES[self.code]


def as_finding(problem: Problem, path: Path, code: str, remedy: str) -> LintFinding:
    return LintFinding(problem.message, str(path), problem.line or 1, code=code, remedy=remedy)
