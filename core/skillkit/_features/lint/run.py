"""Runs every check, and keeps the findings that the corpus's settings ask for."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from skillkit._features.lint import (
    contents,
    credentials,
    descriptions,
    evaluations,
    frontmatter_syntax,
    globs,
    hooks,
    ignores,
    keys,
    leftovers,
    links,
    living,
    missing_files,
    named_skills,
    profiles,
    reader_problems,
    scripts,
    similar_descriptions,
    skills,
    spelling,
    suspicious,
    templates,
    tools,
    unlinked_files,
    unread_files,
    validator_yaml,
    verification,
    wording,
    workers,
)
from skillkit._features.lint.documents import ItemDocument
from skillkit._features.lint.findings import LintFinding
from skillkit._features.lint.fix import apply_edits
from skillkit._features.lint.linted_corpus import LintedCorpus
from skillkit._features.lint.targets import Target
from skillkit._plugins.registry import Plugins

_ITEM_CHECKS = (
    frontmatter_syntax.check,
    keys.check,
    skills.check,
    descriptions.check,
    reader_problems.check,
    links.check,
    unlinked_files.check,
    missing_files.check,
    scripts.check,
    named_skills.check,
    leftovers.check,
    spelling.check,
    suspicious.check,
    globs.check,
    living.check,
    tools.check,
    templates.check,
    verification.check,
)
_PRESET_CHECKS = {"style": (contents.check, wording.check), "spec": (validator_yaml.check,)}
"""All their findings need the preset, so without it they are not even run."""
_CORPUS_CHECKS = (
    unread_files.check,
    similar_descriptions.check,
    missing_files.check_commands,
    scripts.check_hooks,
    hooks.check,
    leftovers.check_commands,
    profiles.check,
    globs.check_manifest,
    templates.check_hooks,
    templates.check_variables,
    credentials.check,
    evaluations.check,
    ignores.check,
)
_MOST_PASSES = 10


@dataclass
class Report:
    items: int = 0
    findings: list[LintFinding] = field(default_factory=list)
    fixed: set[Path] = field(default_factory=set)


def lint(targets: Iterable[Target], plugins: Plugins, *, fix: bool = False, strict: bool = False) -> Report:
    """`strict` switches every preset on."""
    report = Report()
    for target in targets:
        linted = LintedCorpus(target.root, plugins, strict=strict)
        findings = _findings(linted, target)
        # One repair can bring the next to light. Without the ignores, we cannot know which are wanted.
        for _ in range(_MOST_PASSES if fix and linted.has_settings else 0):
            if not (fixed := apply_edits(findings)):
                break
            report.fixed |= fixed
            linted = LintedCorpus(target.root, plugins, strict=strict)
            findings = _findings(linted, target)
        report.items += sum(target.covers(item.path) for item in linted.corpus.markdown_items)
        report.findings += findings
    return report


def _findings(linted: LintedCorpus, target: Target) -> list[LintFinding]:
    item_checks = [*_ITEM_CHECKS, *(check for preset in linted.presets for check in _PRESET_CHECKS[preset])]
    by_path = {str(document.path): document for document in linted.documents}

    def check_item(document: ItemDocument) -> list[LintFinding]:
        return _reported(linted, (f for check in item_checks for f in check(linted, document)), document)

    def check_corpus(check: Callable[[LintedCorpus], Iterable[LintFinding]]) -> list[LintFinding]:
        return [kept for f in check(linted) for kept in _reported(linted, [f], by_path.get(f.path))]

    documents = (d for d in linted.documents if target.covers(d.path) or _is_in_skill(target, d))
    jobs = [partial(check_corpus, check) for check in _CORPUS_CHECKS]
    jobs += (partial(check_item, document) for document in documents)
    # The checks of a project's own corpus may fetch its sources, which each worker would do again.
    results = [job() for job in jobs] if linted.is_own else workers.run_all(jobs)
    found = [finding for result in results for finding in result]
    found += list(reader_problems.unreadable(linted, found))
    wanted = {
        (f.path, f.line, f.code, f.message): f
        for f in found
        if target.covers(Path(f.path)) or not linted.has_settings
    }
    return sorted(wanted.values(), key=lambda f: (Path(f.path), f.line, f.code, f.message))


def _is_in_skill(target: Target, document: ItemDocument) -> bool:
    return document.kind == "skill" and target.part.is_relative_to(document.path.parent)


def _reported(
    linted: LintedCorpus, findings: Iterable[LintFinding], document: ItemDocument | None
) -> list[LintFinding]:
    """Without those that are ignored, or whose preset is off."""
    ignored = ignores.ignored_codes(linted, document)
    graded = (replace(f, presets=linted.presets) for f in findings if f.code not in ignored)
    return [finding for finding in graded if finding.severity]
