"""Runs every check, and drops the findings that the corpus ignores."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from skillkit._features.lint import (
    contents,
    descriptions,
    evaluations,
    frontmatter_syntax,
    general,
    globs,
    ignores,
    keys,
    links,
    living,
    profiles,
    skills,
    strict_yaml,
    templates,
    tokens,
    tools,
    verification,
    wording,
)
from skillkit._features.lint.findings import LintFinding
from skillkit._features.lint.fix import apply_edits
from skillkit._features.lint.linted_corpus import LintedCorpus
from skillkit._features.lint.targets import Target
from skillkit._plugins.registry import Plugins

_ITEM_CHECKS = (
    frontmatter_syntax.check,
    strict_yaml.check,
    keys.check,
    skills.check,
    descriptions.check,
    general.check,
    links.check,
    contents.check,
    wording.check,
    globs.check,
    living.check,
    tools.check,
    templates.check,
    verification.check,
)
_CORPUS_CHECKS = (
    profiles.check,
    globs.check_manifest,
    templates.check_variables,
    tokens.check,
    evaluations.check,
    ignores.check,
)
_MOST_PASSES = 10


@dataclass
class Report:
    items: int = 0
    findings: list[LintFinding] = field(default_factory=list)
    fixed: set[Path] = field(default_factory=set)


def lint(targets: Iterable[Target], plugins: Plugins, *, fix: bool = False) -> Report:
    report = Report()
    for target in targets:
        linted = LintedCorpus(target.root, plugins)
        findings = _findings(linted, target)
        # One repair can bring the next to light. Without the ignores, we cannot know which are wanted.
        for _ in range(_MOST_PASSES if fix and linted.has_settings else 0):
            if not (fixed := apply_edits(findings)):
                break
            report.fixed |= fixed
            linted = LintedCorpus(target.root, plugins)
            findings = _findings(linted, target)
        report.items += sum(target.covers(item.path) for item in linted.corpus.markdown_items)
        report.findings += findings
    return report


def _findings(linted: LintedCorpus, target: Target) -> list[LintFinding]:
    found: list[LintFinding] = []
    for document in linted.documents:
        is_target_in_skill = document.kind == "skill" and target.part.is_relative_to(document.path.parent)
        if target.covers(document.path) or is_target_in_skill:
            ignored = ignores.ignored_codes(linted, document)
            found += [f for check in _ITEM_CHECKS for f in check(linted, document) if f.code not in ignored]
    ignored = ignores.ignored_codes(linted)
    found += [f for check in _CORPUS_CHECKS for f in check(linted) if f.code not in ignored]
    found += list(general.unreadable(linted, found))
    wanted = [f for f in found if target.covers(Path(f.path)) or not linted.has_settings]
    return sorted(wanted, key=lambda f: (Path(f.path), f.line, f.code, f.message))
