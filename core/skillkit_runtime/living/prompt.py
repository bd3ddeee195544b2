"""What a prompt says: the paths that it names, the phrases in it, and whether it is about code."""

from __future__ import annotations

import os
import re

from skillkit_runtime.living.project import Project, name_key
from skillkit_runtime.ranking.words import is_unspaced, terms, typed_part, whole_terms

_MAX_PATHS = 40
_MAX_SAME_NAME = 3
_MAX_WORDS_BETWEEN = 2
_MAX_WORDS_IN_NAME = 3

_MENTION = re.compile(r"`([^`\n]{1,300})`|\"([^\"\n]{1,300})\"|([^\s`\"',;<>|]{1,300})")
_POSITION = re.compile(r"(?::\d+(?:[:-]\d+)?|#L\d+(?:-L?\d+)?|::\w+)$")
_IDENTIFIER = re.compile(r"[^\W_]+(?:[_-][^\W_]+)+|[A-Za-z][a-z0-9]+(?:[A-Z][a-z0-9]+)+")
_TASK_WORDS = """
    add adjust audit bug build bump change check clean code configure convert create debug define delete
    deprecate document drop edit error explain extend extract fail file find fix function grep handle
    implement improve insert inspect investigate lint locate look make merge method migrate modify module move
    open optimise optimize patch port read refactor remove rename repair replace review revert rewrite
    search set show simplify split support test trace tweak update upgrade where wire write writing broken
    should must need why crash wrong slow
"""
# Every kind of task has these, so alone they say nothing about where it lies.
_EMPTY_WORDS = """
    add change code create delete edit file fix give keep make move name new put remove run set take use write
"""
_SMALL_TALK = "hi hello hey thanks thank cheers bye goodbye morning evening weekend lunch love"
_PASTIMES = "joke poem haiku limerick song"


class Prompt:
    def __init__(self, text: str) -> None:
        self.text = typed_part(text)
        self.prose = re.sub(r"(?<!\S)(?=\S*(?:[/\\]|\.\w))[!-~]+(?!\S)", " ", self.text)
        """The text without paths and URLs."""
        self._words = prose = whole_terms(self.prose)
        self._vocabulary = set(self._words)
        self.is_task = _has_any(prose, _TASK_WORDS)
        """Whether the prompt has a word for editing or finding code."""
        self.is_small_talk = not self.is_task and _has_any(prose, _SMALL_TALK)
        self.is_off_topic = _has_any(prose, _PASTIMES) or (prose[:1] == ["who"] and not self.is_task)
        """Whether it only borrows the words of the code, as a poem or a quiz does."""

    def subject(self) -> str:
        """The prose, without the words that every task has."""
        empty = set(terms(_EMPTY_WORDS))
        return re.sub(r"[\w-]+", lambda word: "" if set(terms(word[0])) <= empty else word[0], self.prose)

    def has_phrase(self, phrase: str) -> bool:
        """Whether the prompt has the words of `phrase`, in order and close together."""
        if any(map(is_unspaced, phrase)) or re.search(r"/|\.\w", phrase):  # such as `CI/CD` or `Node.js`
            return phrase.casefold() in self.text.casefold()
        wanted = whole_terms(phrase)
        if not wanted or not self._vocabulary.issuperset(wanted):
            return False
        gap = rf"(?: \S+){{0,{_MAX_WORDS_BETWEEN}}} "
        return bool(re.search(f" {gap.join(map(re.escape, wanted))} ", f" {' '.join(self._words)} "))

    def files_in_words(self, project: Project) -> dict[str, list[str]]:
        """By the words that spell their name, such as "rate limiter": the files, if they are few."""
        words = re.findall(r"[^\W_]{2,}", self.prose)
        phrases = {
            name_key(phrase): phrase
            for length in range(1, _MAX_WORDS_IN_NAME + 1)
            for phrase in (" ".join(words[at : at + length]) for at in range(len(words)))
        }
        found = {phrase: project.files_named(key) for key, phrase in phrases.items()}
        few = {phrase: files for phrase, files in found.items() if 0 < len(files) <= _MAX_SAME_NAME}
        empty = set(terms(_EMPTY_WORDS))
        return {phrase: files for phrase, files in few.items() if not empty.issuperset(terms(phrase))}

    def paths(self, project: Project, cwd: str) -> list[str]:
        """The paths that the prompt names, relative to the root. A folder to be made ends in a slash."""
        found: list[str] = []
        partial = []
        for mention in self._mentions(self.text):
            has_slash, has_suffix = "/" in mention, bool(re.search(r"\w\.[A-Za-z]\w*$", mention))
            places = [path for base in (cwd, project.root) if (path := project.relative(mention, base))]
            if existing := [path for path in places if project.exists(path)]:
                if has_slash or has_suffix or self.is_task:
                    found.append(existing[0])
            elif places and (has_slash or has_suffix):
                partial.append((mention, places))
            elif _IDENTIFIER.fullmatch(mention):  # such as `rate_limiter`, for rate_limiter.py
                named = project.files_named(name_key(mention))
                if len(named) <= _MAX_SAME_NAME:
                    found += named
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


def _has_any(terms: list[str], words: str) -> bool:
    return not set(terms).isdisjoint(whole_terms(words))
