"""What a prompt says: the paths that it names, the phrases in it, and whether it is about code."""

from __future__ import annotations

import os
import re
import unicodedata

from skillkit_runtime.living.project import Project

_READ_CHARACTERS = 20_000
_MAX_PATHS = 40
_MAX_SAME_NAME = 3
_MAX_WORDS_BETWEEN = 2

_EXPANDED_SKILL = re.compile(r"<(skill[\w-]*) name=.*?</\1>", re.DOTALL)
_MENTION = re.compile(r"`([^`\n]{1,300})`|\"([^\"\n]{1,300})\"|([^\s`\"',;<>|]{1,300})")
_POSITION = re.compile(r"(?::\d+(?:[:-]\d+)?|#L\d+(?:-L?\d+)?|::\w+)$")
_FILLERS = {"a", "an", "the", "my", "our", "your"}
_TASK_WORDS = """
    add adjust audit bug build bump change check clean code configure convert create debug define delete
    deprecate document drop edit error explain extend extract fail file find fix function grep handle
    implement improve insert inspect investigate lint locate look make merge method migrate modify module move
    open optimise optimize patch port read refactor remove rename repair replace review revert rewrite
    search set show simplify split support test trace tweak update upgrade where wire write writing broken
"""
_SMALL_TALK = "hi hello hey thanks thank cheers bye goodbye morning evening weekend lunch love"
_PASTIMES = "joke poem haiku limerick song"


def words(text: str) -> list[str]:
    """The words of `text` in lower case, without articles and the commonest English endings."""
    found = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold())
    return [_stem(word) for word in found if word not in _FILLERS]


def _stem(word: str) -> str:
    stem = word
    for ending in ("s", "ing", "ed", "e", "y", "i"):
        if stem.endswith(ending) and len(stem) - len(ending) >= 3:
            stem = stem[: -len(ending)]
    return stem[:-1] if len(stem) > 3 and stem[-1] == stem[-2] and stem[-1].isalpha() else stem


class Prompt:
    def __init__(self, text: str) -> None:
        self._text = _EXPANDED_SKILL.sub(" ", text[: _READ_CHARACTERS * 10])[:_READ_CHARACTERS]
        self._words = words(self._text)
        self._vocabulary = set(self._words)
        prose = set(words(re.sub(r"(?<!\S)\S*(?:[/\\]|\.\w)\S*", " ", self._text)))
        self.is_task = not prose.isdisjoint(words(_TASK_WORDS))
        """Whether the prompt has a word for editing or finding code."""
        self.is_small_talk = not self.is_task and not prose.isdisjoint(words(_SMALL_TALK))
        self._is_pastime = not prose.isdisjoint(words(_PASTIMES))

    def has_trigger(self, phrase: str) -> bool:
        """Whether the prompt contains `phrase`. A single word counts only if the prompt is a task."""
        if self._is_pastime:
            return False
        if re.search("[\u0e00-\u0eff\u3040-\u9fff]", phrase):  # written without spaces
            return phrase in self._text
        wanted = words(phrase)
        if not wanted or not self._vocabulary.issuperset(wanted) or (len(wanted) == 1 and not self.is_task):
            return False
        gap = rf"(?: \S+){{0,{_MAX_WORDS_BETWEEN}}} "
        return bool(re.search(f" {gap.join(wanted)} ", f" {' '.join(self._words)} "))

    def paths(self, project: Project, cwd: str) -> list[str]:
        """The paths that the prompt names, relative to the root. A folder to be made ends in a slash."""
        found: list[str] = []
        partial = []
        for mention in self._mentions(self._text):
            has_slash, has_suffix = "/" in mention, bool(re.search(r"\w\.[A-Za-z]\w*$", mention))
            places = [path for base in (cwd, project.root) if (path := project.relative(mention, base))]
            if existing := [path for path in places if project.exists(path)]:
                if has_slash or has_suffix or self.is_task:
                    found.append(existing[0])
            elif places and (has_slash or has_suffix):
                partial.append((mention, places))
        files = project.files() if partial else []
        for mention, places in partial[:_MAX_PATHS]:
            same_name = [path for path in files if path.endswith(f"/{mention}")]
            if 0 < len(same_name) <= _MAX_SAME_NAME:
                found += same_name
            elif path := self._new_path(project, mention, places):
                found.append(path)
        return list(dict.fromkeys(found))[:_MAX_PATHS]

    def _new_path(self, project: Project, mention: str, places: list[str]) -> str | None:
        """The path for a mention that does not exist, if it looks like one; `and/or` and `e.g` do not."""
        if "/" not in mention:
            return places[0] if self.is_task and re.search(r"\w\w\.", mention) else None
        if mention.endswith("/"):
            return f"{places[0]}/"
        for path in places:
            if project.exists(path.rsplit("/", mention.count("/"))[0]):  # its first folder
                return path
        return places[0] if os.path.splitext(mention)[1] else None

    def _mentions(self, text: str) -> list[str]:
        found = []
        for match in _MENTION.finditer(re.sub(r"\]\(", " ", text)):
            mention = match[1] or match[2] or match[3]
            if " " in mention:
                found += self._mentions(mention.replace('"', " ").replace("`", " "))
            mention = _POSITION.sub("", mention.lstrip("@([{*").rstrip(".:!?)]}*")).replace("\\", "/")
            if mention.strip("./") and "://" not in mention and mention.isprintable():
                found.append(mention)
        return list(dict.fromkeys(found))
