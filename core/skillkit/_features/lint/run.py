"""Running every check, less those that the corpus switches off."""

from collections.abc import Callable, Iterable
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
    tools,
    verification,
    wording,
)
from skillkit._features.lint.documents import ItemDocument
from skillkit._features.lint.findings import Finding
from skillkit._features.lint.fix import apply_edits
from skillkit._features.lint.subject import Subject
from skillkit._features.lint.targets import Target
from skillkit._plugins.registry import Plugins

ItemCheck = Callable[[Subject, ItemDocument], Iterable[Finding]]
CorpusCheck = Callable[[Subject], Iterable[Finding]]

_ITEM_CHECKS: tuple[ItemCheck, ...] = (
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
_CORPUS_CHECKS: tuple[CorpusCheck, ...] = (
    profiles.check,
    globs.check_manifest,
    templates.check_variables,
    evaluations.check,
    ignores.check,
)
_MOST_PASSES = 10


@dataclass
class Report:
    items: int = 0
    findings: list[Finding] = field(default_factory=list)
    fixed: set[Path] = field(default_factory=set)


def lint(targets: Iterable[Target], plugins: Plugins, *, fix: bool = False) -> Report:
    report = Report()
    for target in targets:
        subject = Subject(target.root, plugins)
        findings = _findings(subject, target)
        # One repair can bring the next to light. Without the switches, we cannot know which are wanted.
        for _ in range(_MOST_PASSES if fix and subject.has_settings else 0):
            if not (fixed := apply_edits(findings)):
                break
            report.fixed |= fixed
            subject = Subject(target.root, plugins)
            findings = _findings(subject, target)
        report.items += sum(target.covers(item.path) for item in subject.corpus.markdown_items)
        report.findings += findings
    return report


def _findings(subject: Subject, target: Target) -> list[Finding]:
    found: list[Finding] = []
    for document in subject.documents:
        if target.covers(document.path) or (
            document.kind == "skill" and target.part.is_relative_to(document.path.parent)
        ):
            off = ignores.off(subject, document)
            found += (f for check in _ITEM_CHECKS for f in check(subject, document) if f.code not in off)
    off = ignores.off(subject)
    found += (f for check in _CORPUS_CHECKS for f in check(subject) if f.code not in off)
    found += general.unreadable(subject, found)
    wanted = (finding for finding in found if target.covers(finding.path) or not subject.has_settings)
    return sorted(wanted, key=lambda finding: (finding.path, finding.line, finding.code, finding.message))
