"""The living rules that a prompt calls for by its words, where it names no path that they cover."""

from __future__ import annotations

import posixpath

from skillkit_runtime.living import tree
from skillkit_runtime.living.project import Project
from skillkit_runtime.living.prompt import Prompt
from skillkit_runtime.ranking.scores import Ranking

_LEAST_SCORE = 0.6
_FILE_NAME_SCORE = 0.3
"""For each word of a file's name. It is shared among the files that have the name."""
_LOOSE_TRIGGER_SHARE = 0.5
"""The share of the best score that a rule needs, to come by a trigger of one word."""
_SHOWN_WORDS = 4
_PACKAGE_FILES = ("package.json", "pyproject.toml", "Cargo.toml", "go.mod", "pom.xml", "build.gradle")
_PACKAGE_FOLDERS = ("packages", "apps", "services", "crates", "libs")


class _Evidence:
    """What speaks for one rule, besides its triggers as whole phrases."""

    def __init__(self) -> None:
        self.score = 0.0
        self.words: list[str] = []
        self.names_a_file = False


def rules_by_words(project: Project, prompt: Prompt, paths: list[str]) -> dict[str, str]:
    """The reason for each rule, by name. `paths` are those that the prompt names and a rule covers."""
    candidates = [] if prompt.is_off_topic else _in_named_packages(project, prompt, paths)
    if not candidates:
        return {}
    evidence = _evidence(project, prompt, with_files=not paths)
    best, *others = sorted(candidates, key=lambda name: -evidence[name].score)
    found = {}
    for name in candidates:
        triggers = [trigger for trigger in project.rules[name]["triggers"] if prompt.has_phrase(trigger)]
        is_close = evidence[name].score >= evidence[best].score * _LOOSE_TRIGGER_SHARE
        if triggers and (is_close or _is_named(project, prompt, name) or any(" " in t for t in triggers)):
            found[name] = f'the trigger "{triggers[0]}"'
    if paths or best in found:  # Beside a path, other words mostly say what to do there.
        return found

    wider = tree.parents(project, best)
    rivals = [name for name in others if name not in wider]
    its, next_score = evidence[best], evidence[rivals[0]].score if rivals else 0
    is_enough = _is_named(project, prompt, best) or its.score >= _LEAST_SCORE
    if (is_enough or (its.names_a_file and prompt.is_task)) and its.score > next_score:
        found[best] = f"the words {', '.join(its.words[:_SHOWN_WORDS])}"
    return found


def _evidence(project: Project, prompt: Prompt, *, with_files: bool) -> dict[str, _Evidence]:
    evidence = {name: _Evidence() for name in project.rules}
    matches = Ranking.of(project.topics).rank(prompt.subject())
    for match in matches:
        evidence[match.name].score, evidence[match.name].words = match.score, match.words
    # Where a rule uses a word, that says more than a file which happens to have it as its name.
    known = {word for match in matches for word in match.words}
    files_by_phrase = prompt.files_in_words(project) if with_files else {}
    for phrase, files in files_by_phrase.items():
        if phrase in known:
            continue
        for path in files:
            nearest, _ = tree.covering_rules(project, path)
            for name in nearest:
                evidence[name].score += _FILE_NAME_SCORE * len(phrase.split()) / len(files)
                evidence[name].names_a_file = True
                if phrase not in evidence[name].words:
                    evidence[name].words.append(phrase)
    return evidence


def _is_named(project: Project, prompt: Prompt, name: str) -> bool:
    """Whether the prompt has the name of a folder that the rule is for."""
    folders = (tree.folder_of(glob) for glob in project.rules[name]["globs"] if glob[0] != "!")
    return any(prompt.has_phrase(posixpath.basename(folder)) for folder in folders)


def _in_named_packages(project: Project, prompt: Prompt, paths: list[str]) -> list[str]:
    """The living rules. If the prompt names packages, those of all other packages are left out."""
    packages = {
        name: {_package_of(project, tree.folder_of(glob)) for glob in rule["globs"] if glob[0] != "!"} or {""}
        for name, rule in project.rules.items()
        if rule["role"] == "living"
    }
    named = {_package_of(project, path.rstrip("/")) for path in paths} - {""}
    named.update(
        package
        for package in set().union(*packages.values())
        if prompt.has_phrase(posixpath.basename(package))
    )
    return [name for name, its in packages.items() if not named or "" in its or not its.isdisjoint(named)]


def _package_of(project: Project, path: str) -> str:
    """The innermost package that holds `path`, or an empty string. The project's root is none."""
    while path:
        parent = posixpath.dirname(path)
        is_among_packages = posixpath.basename(parent) in _PACKAGE_FOLDERS and "." not in path[len(parent) :]
        if is_among_packages or any(project.exists(f"{path}/{file}") for file in _PACKAGE_FILES):
            return path
        path = parent
    return ""
