"""Files that look like items, and that are not read as such."""

import re
from collections.abc import Iterator
from pathlib import Path

from skillkit._features.lint.findings import WARNING, LintFinding
from skillkit._features.lint.linted_corpus import LintedCorpus
from skillkit._features.lint.near_miss import near_miss
from skillkit._model.kinds import KIND_FOLDERS
from skillkit._read.discover import is_passed_over
from skillkit._read.fixtures import is_test_data
from skillkit._read.published import NOT_LISTED

_TEXT_FILE = re.compile(r"(?i)[^.]+|.*\.(?:md|mdc|mdx|markdown|txt)")
_NEARLY_SKILL_FILE = re.compile(r"(?i)skills?(?:\.(?:md|mdc|mdx|markdown|txt))*")
_ITEM_KEY = re.compile(r"^(?:description|paths|globs|applyTo|alwaysApply|argument-hint):", re.MULTILINE)


def check(linted: LintedCorpus) -> Iterator[LintFinding]:
    survey = linted.survey
    for candidate, reason in survey.unpublished.items():
        if reason == NOT_LISTED and not any(part.startswith(".") for part in _inside(linted, candidate.path)):
            message, remedy = (
                f"is not installed, since {reason}",
                "List it in the manifest, if it is meant to be.",
            )
            yield LintFinding(
                message, str(candidate.path), 1, code="unread-file", remedy=remedy, level=WARNING
            )
    known = {candidate.path for candidate in (*survey.published, *survey.unpublished)}
    skills = {path.parent for path in known if path.name.lower() == "skill.md"}
    linked = {file.origin for item in linted.corpus.items for file in item.support_files}
    for path in linted.folder.all_files:
        if path in known or str(path) in survey.generated or not _TEXT_FILE.fullmatch(path.name):
            continue
        if not skills.isdisjoint(path.parents) or is_test_data(path.relative_to(linted.root)):
            continue
        if not (mistake := _mistake(linted, path)) or path in linked:
            continue
        is_certain = _has_header_of_an_item(linted, path) or _is_nearly_skill_file(path)
        level = None if is_certain else WARNING
        yield LintFinding(mistake[0], str(path), 1, code="unread-file", remedy=mistake[1], level=level)


def _inside(linted: LintedCorpus, path: Path) -> tuple[str, ...]:
    return path.parts[len(linted.root.parts) :]


def _mistake(linted: LintedCorpus, path: Path) -> tuple[str, str] | None:
    folders = [name.lower() for name in _inside(linted, path.parent)]
    if not folders or any(is_passed_over("skill", name) or name in ("docs", "doc") for name in folders):
        return None
    if "skills" in folders:
        return _misplaced_skill(linted, path)
    # Deeper down, `agents` and `commands` are as likely to hold a program's code or a site's pages.
    if not _is_where_items_are(linted, path.parent.parent) or _is_no_item(path):
        return None
    if folders[-1] in KIND_FOLDERS:
        if path.suffix or _has_header_of_an_item(linted, path):
            return "is not read as an item, since its name does not end in .md", "Rename it."
    elif (folder := near_miss(folders[-1], ("skills", *KIND_FOLDERS))) and _has_header_of_an_item(
        linted, path
    ):
        return (
            f"is not read, since no items are looked for in '{path.parent.name}'",
            f"Move it to `{folder}/`.",
        )
    return None


def _misplaced_skill(linted: LintedCorpus, path: Path) -> tuple[str, str] | None:
    if path.parent.name.lower() == "skills":
        if path.suffix and not _is_no_item(path):
            name = path.name.partition(".")[0]
            return "is not read, since a skill is a folder with a SKILL.md", f"Move it to `{name}/SKILL.md`."
    elif _is_nearly_skill_file(path):
        return "is not read, since a skill's file is named SKILL.md", "Rename it."
    elif _has_header_of_an_item(linted, path) and not any(path.parent.glob("*/SKILL.md")):
        return (
            "is not read, since its folder has no SKILL.md",
            "Give the skill a folder, and name this file SKILL.md.",
        )
    return None


def _is_no_item(path: Path) -> bool:
    return is_passed_over("rule", path.stem) or path.stem.lower() in ("index", "requirements")


def _is_nearly_skill_file(path: Path) -> bool:
    return bool(_NEARLY_SKILL_FILE.fullmatch(path.name) or near_miss(path.name, ["skill.md"]))


def _is_where_items_are(linted: LintedCorpus, folder: Path) -> bool:
    is_dot_folder = folder.parent == linted.root and folder.name.startswith(".")
    return folder == linted.root or is_dot_folder or folder in linted.plugin_roots


def _has_header_of_an_item(linted: LintedCorpus, path: Path) -> bool:
    document = linted.document_at(path)
    if not document or document.decoding_problem:
        return False
    return bool(_ITEM_KEY.search("\n".join(document.lines[: document.body_line - 1])))
