"""What a prompt says: the paths that it names, the phrases in it, and whether it is about code."""

from __future__ import annotations

import os
import re
import unicodedata

from skillkit_runtime.living.project import Project

_READ_CHARACTERS = 20_000
_MOST_PATHS = 40
_MOST_NAMESAKES = 3
_MOST_WORDS_BETWEEN = 2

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
    """Without case, articles and the commonest English endings."""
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
        """It has a word for editing or finding code."""
        self.is_small_talk = not self.is_task and not prose.isdisjoint(words(_SMALL_TALK))
        self._is_pastime = not prose.isdisjoint(words(_PASTIMES))

    def has_trigger(self, phrase: str) -> bool:
        """A single word may be a mere topic, so it needs a task beside it."""
        if self._is_pastime:
            return False
        if re.search("[\u0e00-\u0eff\u3040-\u9fff]", phrase):  # written without spaces
            return phrase in self._text
        wanted = words(phrase)
        if not (wanted and self._vocabulary.issuperset(wanted) and (self.is_task or wanted[1:])):
            return False
        gap = rf"(?: \S+){{0,{_MOST_WORDS_BETWEEN}}} "
        return bool(re.search(f" {gap.join(wanted)} ", f" {' '.join(self._words)} "))

    def paths(self, project: Project, cwd: str) -> list[str]:
        """From the project's root. A folder that is yet to be made ends in a slash."""
        found: list[str] = []
        partial = []
        for mention in self._mentions(self._text):
            has_slash, has_suffix = "/" in mention, bool(re.search(r"\w\.[A-Za-z]\w*$", mention))
            places = [path for base in (cwd, project.root) if (path := project.relative(mention, base))]
            if existing := [path for path in places if project.exists(path)]:
                found += existing[:1] if has_slash or has_suffix or self.is_task else ()
            elif places and (has_slash or has_suffix):
                partial.append((mention, places))
        files = project.files() if partial else []
        for mention, places in partial[:_MOST_PATHS]:
            namesakes = [path for path in files if path.endswith(f"/{mention}")]
            found += (
                namesakes if 0 < len(namesakes) <= _MOST_NAMESAKES else self._new(project, mention, places)
            )
        return list(dict.fromkeys(found))[:_MOST_PATHS]

    def _new(self, project: Project, mention: str, places: list[str]) -> list[str]:
        """A path that is not there must look like one, which `and/or` and `e.g` do not."""
        if "/" not in mention:
            return places[:1] * (self.is_task and bool(re.search(r"\w\w\.", mention)))
        anchored = [path for path in places if project.exists(path.rsplit("/", mention.count("/"))[0])]
        if mention.endswith("/"):
            return [f"{places[0]}/"]
        return (anchored or places * bool(os.path.splitext(mention)[1]))[:1]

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
