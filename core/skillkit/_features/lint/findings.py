"""Lint's codes and findings. People name codes in corpus.toml, so a code never changes its meaning."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from skillkit._base.errors import Problem
from skillkit._model.manifest import Preset

Severity = Literal["error", "warning"]


@dataclass(frozen=True)
class Level:
    """How much a finding counts. Without a preset, an error means that something will not work."""

    usual: Severity | None
    """None if it is reported only with its preset."""
    preset: Preset | None = None
    with_preset: Severity = "error"

    def severity(self, presets: Collection[Preset]) -> Severity | None:
        return self.with_preset if self.preset in presets else self.usual


ERROR = Level("error")
WARNING = Level("warning")
STYLE = Level(None, "style")
STYLE_ADVICE = Level(None, "style", "warning")
WARNING_OR_STYLE = Level("warning", "style")
SPEC = Level(None, "spec")
SPEC_ADVICE = Level(None, "spec", "warning")
WARNING_OR_SPEC = Level("warning", "spec")


class Code(NamedTuple):
    level: Level
    """That of its usual finding. A milder or a graver case has its own."""
    summary: str


CODES = {
    "unreadable": Code(ERROR, "A file cannot be read"),
    "unread-file": Code(ERROR, "A file looks like an item and is not read as one"),
    "frontmatter": Code(ERROR, "A harness would misread the frontmatter"),
    "unknown-key": Code(WARNING, "A key is unknown or misspelt"),
    "unknown-model": Code(ERROR, "A model's name is misspelt"),
    "empty-body": Code(WARNING, "An item has no body"),
    "name-clash": Code(WARNING, "Different items share a name"),
    "description-missing": Code(WARNING, "An item has no description"),
    "description-length": Code(ERROR, "A description is too long"),
    "description-tag": Code(SPEC, "A description holds what looks like a tag"),
    "description-when": Code(WARNING, "A description does not say when to use the skill"),
    "description-twin": Code(WARNING, "Two descriptions are alike"),
    "skill-file": Code(ERROR, "SKILL.md is misspelt, or is a link"),
    "skill-name": Code(ERROR, "A skill's name is missing or not valid"),
    "skill-description": Code(ERROR, "A skill has no description"),
    "skill-key": Code(SPEC, "A skill has a key that is not portable"),
    "skill-extension": Code(SPEC_ADVICE, "A skill has a key that only skillkit makes portable"),
    "skill-paths": Code(WARNING_OR_SPEC, "A skill has `paths` or `globs`"),
    "skill-value": Code(SPEC, "A value in a skill's frontmatter has the wrong type or size"),
    "skill-yaml": Code(SPEC, "The Agent Skills validator cannot read the frontmatter"),
    "skill-length": Code(WARNING_OR_STYLE, "A skill's body is long"),
    "unlinked-file": Code(WARNING_OR_STYLE, "Nothing leads from SKILL.md to a file"),
    "missing-file": Code(ERROR, "A file is named and is not there"),
    "broken-script": Code(ERROR, "A script cannot run"),
    "contents": Code(STYLE, "A long reference lacks an accurate Contents list"),
    "bare-reference": Code(STYLE_ADVICE, "A pointer to a reference does not say when it is needed"),
    "dated-claim": Code(STYLE_ADVICE, "A claim will go out of date"),
    "placeholder": Code(WARNING, "Text is still to be filled in"),
    "misspelt-placeholder": Code(ERROR, "A placeholder is misspelt, so nothing fills it"),
    "conflict-marker": Code(ERROR, "A merge conflict is not resolved"),
    "unclosed-fence": Code(WARNING, "A code block is never closed"),
    "personal-path": Code(WARNING, "A path lies in one person's home folder"),
    "hides-from-user": Code(WARNING, "Text tells the model to hide something from the user"),
    "sends-data": Code(WARNING, "Text tells the model to send data away"),
    "verification": Code(ERROR, "verification.json is malformed, or an assertion fails"),
    "dead-link": Code(ERROR, "A link leads nowhere"),
    "bad-glob": Code(ERROR, "A glob cannot match what was meant"),
    "living-rule": Code(WARNING, "A living rule would not be routed as meant"),
    "rule-length": Code(WARNING, "A living rule is too long to be routed in full"),
    "unknown-tool": Code(WARNING_OR_STYLE, "A tool cannot be translated"),
    "tool-vocabulary": Code(ERROR, "A tool is not in the pinned vocabulary"),
    "unknown-skill": Code(WARNING, "An item names a skill that the corpus lacks"),
    "template": Code(ERROR, "A template cannot be filled"),
    "template-off": Code(WARNING, "A variable is named in a file that is not filled"),
    "unused-variable": Code(ERROR, "No template uses a variable"),
    "profile": Code(ERROR, "A profile names what is not there"),
    "doubtful-hook": Code(WARNING, "A hook or a gate will hardly run as meant"),
    "literal-token": Code(WARNING, "A token is written out in a setting"),
    "listing-budget": Code(WARNING_OR_STYLE, "The skills overflow a harness's listing"),
    "evaluation": Code(ERROR, "An evaluation's file is malformed"),
    "lint-setting": Code(ERROR, "A setting under [lint] has no effect"),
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
    level: Level | None = None
    """Set if this case counts more or less than its code usually does."""
    presets: Collection[Preset] = ()
    """Those that are on in its corpus."""

    @property
    def severity(self) -> Severity | None:
        """None if it is not to be reported."""
        return (self.level or CODES[self.code].level).severity(self.presets)


def as_finding(problem: Problem, path: Path, code: str, remedy: str) -> LintFinding:
    return LintFinding(problem.message, str(path), problem.line or 1, code=code, remedy=remedy)
