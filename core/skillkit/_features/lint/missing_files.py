"""Files that an item names as its own, and that are not there.

A path may as well mean a file of the user's project, one that is yet to be made, or an example. So it is
reported only where its place or its sentence shows that it belongs to the item.
"""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from skillkit._features.lint.documents import Document, ItemDocument
from skillkit._features.lint.findings import LintFinding
from skillkit._features.lint.linted_corpus import LintedCorpus
from skillkit._features.lint.mentions import Mention, NamedPath, mentions_in_commands
from skillkit._features.lint.near_miss import near_miss
from skillkit._features.lint.outline import Span
from skillkit._model.items import BaseItem, ManifestItem
from skillkit._read.dialects.plugin_layouts import ROOT_VARIABLES, SKILL_VARIABLES

_SKILL_VARIABLES = (*SKILL_VARIABLES, "baseDir")
_REFERENCE_FOLDERS = ("references", "reference")
_USUAL_FOLDERS = (*_REFERENCE_FOLDERS, "scripts", "assets", "templates", "examples", "resources")
_FILE = re.compile(r".*\w\.[A-Za-z][A-Za-z0-9]{0,5}")
_MADE_UP_NAME = re.compile(
    r"(?i)(?:^|/)(?:(?:my|your|some)[_-][^/]*|(?:foo|bar|x+|name|file(?:name)?|script)\.\w+)$"
)
_SUPPOSED = re.compile(
    r"(?i)\b(?:e\.g\.|examples?\W*:|for (?:example|instance)|such as|like|would|could|might|never"
    r"|(?:project|repo|repository|user)'s|your (?:project|repo))(?!\w)"
)
_TO_BE_MADE = re.compile(
    r"(?i)(?:\b(?:creat(?:e|es|ing)|writ(?:e|es|ing|ten)|generate[sd]?|add|sav(?:e|es|ed)|stored?|put|move"
    r"|produces?|outputs?|emits?|delete|remove)\b(?:(?!\b(?:see|read|run|use|using|with|from|per|in)\b)[^,;(]){0,60}"
    r"|(?:>|\s-o|--out[\w-]*)[ =]?)$"
)
_MAY_BE_ABSENT = re.compile(r"(?i)\b(?:if (?:\S+ ){0,3}(?:exists?|present|available|missing|has)|optional)\b")
_TO_BE_USED = re.compile(
    r"(?i)\b(?:see|read|run|use|open|load|copy|consult|follow|refer to|start from)\b\W*(?:\w+\W+){0,3}$"
)
_REMEDY = "Add the file, or correct the path."


def check(linted: LintedCorpus, document: ItemDocument) -> Iterator[LintFinding]:
    for text in document.texts():
        if not any(_may_be_missing(linted, document, named) for named in own_paths(document, text)):
            continue
        settled = {mention.path for mention in text.mentions if _is_not_meant_to_exist(mention)}
        settled |= {link.text.removeprefix("./") for link in text.outline.links}  # `dead-link` has these
        for mention in text.mentions:
            if mention.path not in settled and (cause := _why_missing(linted, document, text, mention)):
                settled.add(mention.path)
                yield text.finding("missing-file", mention.line, f"names '{mention.path}', {cause}", _REMEDY)


def check_commands(linted: LintedCorpus) -> Iterator[LintFinding]:
    """The commands of hooks and servers."""
    for item in linted.corpus.items:
        for command in item.code_that_runs() if isinstance(item, ManifestItem) else ():
            for mention in mentions_in_commands(Span(command, 1)):
                if mention.variable not in ROOT_VARIABLES or not mention.is_run:
                    continue
                if not linted.on_disk(_plugin_root(linted, item) / mention.path):
                    message = f"{item.id} runs '{mention.path}', which is not there"
                    yield linted.in_file(item.path, "missing-file", [mention.path], message, _REMEDY)


def own_paths(document: ItemDocument, text: Document) -> set[NamedPath]:
    """All in one of the item's texts that may have a `start_of`, and perhaps more."""
    has_a_start = document.kind == "skill" or any(variable in text.text for variable in ROOT_VARIABLES)
    return text.possible_paths if has_a_start else set()


def start_of(linted: LintedCorpus, document: ItemDocument, mention: NamedPath) -> Path | None:
    """The folder that a path starts from, unless that is the project or is not known."""
    if mention.variable in ROOT_VARIABLES:
        return _plugin_root(linted, document.item)
    if document.kind == "skill" and mention.variable in ("", *_SKILL_VARIABLES):
        return document.path.parent
    return None


def _plugin_root(linted: LintedCorpus, item: BaseItem | None) -> Path:
    return item.plugin.root if item and item.plugin else linted.root


def _may_be_missing(linted: LintedCorpus, document: ItemDocument, named: NamedPath) -> bool:
    """What can be told without the sentence around the path."""
    if not _FILE.fullmatch(named.path) or not (start := start_of(linted, document, named)):
        return False
    is_in_a_usual_folder = named.path.partition("/")[0] in _USUAL_FOLDERS
    if not (named.variable or is_in_a_usual_folder or _has_its_folder(linted, document, named.path)):
        return False
    wanted = os.path.normpath(os.path.join(start, named.path))
    return linted.on_disk(wanted) != wanted


def _has_its_folder(linted: LintedCorpus, skill: ItemDocument, path: str) -> bool:
    folder, slash, _ = path.partition("/")
    return folder != ".." and bool(slash and linted.on_disk(skill.path.parent / folder))


def _is_not_meant_to_exist(mention: Mention) -> bool:
    if not _FILE.fullmatch(mention.path) or _MADE_UP_NAME.search(mention.path) or "..." in mention.path:
        return True
    if _SUPPOSED.search(mention.before) or _MAY_BE_ABSENT.search(f"{mention.before}it{mention.after}"):
        return True
    return not mention.is_run and bool(_TO_BE_MADE.search(mention.before[-100:]))


def _why_missing(linted: LintedCorpus, document: ItemDocument, text: Document, mention: Mention) -> str:
    start = start_of(linted, document, mention)
    if not start or not (mention.variable or _is_of_the_skill(linted, document, text, mention)):
        return ""
    wanted = os.path.normpath(start / mention.path)
    if found := linted.on_disk(wanted):
        name = Path(os.path.relpath(found, start)).as_posix()
        return "" if found == wanted else f"but the name on disk is '{name}', and letter case counts"
    if not mention.variable and _is_elsewhere(linted, document, text, mention):
        return ""
    if linted.is_ignored(wanted):
        return "which git ignores, so install leaves it out"
    moved = (name for name in document.files if name.rpartition("/")[2] == os.path.basename(wanted))
    guess = next(moved, "") or near_miss(mention.path, document.files)
    return f"which is not there; did you mean '{guess}'?" if guess else "which is not there"


def _is_of_the_skill(linted: LintedCorpus, skill: ItemDocument, text: Document, mention: Mention) -> bool:
    folder = mention.path.partition("/")[0]
    if mention.is_in_block and not mention.is_run:
        return False
    if folder in _REFERENCE_FOLDERS:
        return True
    is_used = mention.is_run or bool(_TO_BE_USED.search(mention.before[-100:]))
    has_folder = _has_its_folder(linted, skill, mention.path)
    if folder in _USUAL_FOLDERS:
        return has_folder or (is_used and text is skill)
    return has_folder and is_used


def _is_elsewhere(linted: LintedCorpus, skill: ItemDocument, text: Document, mention: Mention) -> bool:
    """Authors also start a path from the file itself, the plugin, the project, or a skill that they name."""
    folders = [text.path.parent, _plugin_root(linted, skill.item), linted.root]
    if linted.project_folder:
        folders.append(linted.project_folder)
    nearby = "\n".join(text.lines[max(mention.line - 3, 0) : mention.line + 1])
    folders += (linted.skill_folders[w] for w in re.findall(r"[\w-]+", nearby) if w in linted.skill_folders)
    # "All references are in `shared/references/`" holds for the whole text.
    owners = re.findall(rf"(?<![\w-])([\w-]++)/{re.escape(mention.path.partition('/')[0])}/`", text.text)
    folders += (skill.path.parent.parent / owner for owner in owners)
    return any(linted.on_disk(os.path.normpath(folder / mention.path)) for folder in folders)
