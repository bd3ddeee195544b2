"""Braces, word splitting, globs and `${...}`: how one word comes to name many files."""

from __future__ import annotations

import re
from fnmatch import fnmatchcase

from skillkit_runtime.shell.scope import UNKNOWN, Scope

# A character that is not quoted is swapped for a mark: a lone surrogate, which no command or file name has.
_SPECIAL = "{},*?["
_MARKS = "\ud801\ud802\ud803\ud804\ud805\ud806"
_OPEN, _CLOSE, _COMMA, _STAR, _QUESTION_MARK, _BRACKET = tuple(_MARKS)
_WILDCARDS = frozenset((_STAR, _QUESTION_MARK, _BRACKET))
_BREAK = "\ud807"
_MARKING = {
    "quoted": {},
    "bare": str.maketrans(_SPECIAL, _MARKS),
    "value": str.maketrans("*?[ \t\n", _STAR + _QUESTION_MARK + _BRACKET + _BREAK * 3),
    "lines": str.maketrans("\n", _BREAK),
}
_UNMARKING = str.maketrans(_MARKS, _SPECIAL)
_TO_FNMATCH = _UNMARKING | {ord(character): f"[{character}]" for character in "*?["}
_MAX_WORDS = 4096
_MAX_NAME = 255


def expand(scope: Scope, pieces: list[tuple[str, str]]) -> list[str]:
    marked = "".join(text.translate(_MARKING[role]) for text, role in pieces)
    words = []
    for alternative in _braces(scope, marked):
        for field in filter(None, alternative.split(_BREAK)):
            words += _glob(scope, field, is_posix=True) or [field.translate(_UNMARKING)]
    return words


def windows_glob(scope: Scope, word: str) -> list[str]:
    """As PowerShell's and cmd's own commands expand `*` and `?`: in any case, and with hidden names."""
    marked = word.replace("*", _STAR).replace("?", _QUESTION_MARK)
    return _glob(scope, marked, is_posix=False) or [word]


def parameter(scope: Scope, expression: str) -> str:
    """The value of `${name:-default}`, `${name:?}`, `${name%suffix}` or `${name#prefix}`."""
    found = re.fullmatch(r"(\w+)(:?[-?]|%%?|##?)([^$`'\"]*)", expression)
    if not found:
        return UNKNOWN
    value, operator, operand = scope.variable(found[1]), found[2], found[3]
    if operator[-1] in "-?":
        return value or operand
    if UNKNOWN in value or not scope.effects.afford(len(value) * (1 + len(expression + value) // 100)):
        return UNKNOWN
    sizes = range(len(value) + 1)
    for size in sizes if len(operator) == 1 else reversed(sizes):
        if operator[0] == "#" and fnmatchcase(value[:size], operand):
            return value[size:]
        if operator[0] == "%" and fnmatchcase(value[len(value) - size :], operand):
            return value[: len(value) - size]
    return value


def _braces(scope: Scope, word: str) -> list[str]:
    """With too many alternatives, the word is known only up to its first brace."""
    done: list[str] = []
    pending = [word]
    while pending and _OPEN in word:
        text = pending.pop()
        start, end, choices = _first_brace(text)
        if len(done) + len(pending) + len(choices) > _MAX_WORDS or not scope.effects.afford(
            (1 + len(choices)) * (1 + len(text) // 10)
        ):
            scope.effects.is_partial = True
            return [word.partition(_OPEN)[0] + UNKNOWN]
        if choices:
            pending += (text[:start] + choice + text[end + 1 :] for choice in reversed(choices))
        else:
            done.append(text)
    return done or [word]


def _first_brace(text: str) -> tuple[int, int, list[str]]:
    """Where the leftmost pair that has alternatives starts and ends, and those."""
    first: tuple[int, int, list[str]] = (len(text), 0, [])
    opened: list[list[int]] = []  # of each open brace, its position and those of its commas
    for position, character in enumerate(text):
        if character == _OPEN:
            opened.append([position])
        elif character == _COMMA and opened:
            opened[-1].append(position)
        elif character == _CLOSE and opened:
            cuts = [*opened.pop(), position]
            if cuts[0] > first[0]:
                continue
            if len(cuts) > 2:
                first = (cuts[0], position, [text[a + 1 : b] for a, b in zip(cuts, cuts[1:])])
            elif position - cuts[0] < 40 and (choices := _sequence(text[cuts[0] + 1 : position])):
                first = (cuts[0], position, choices)
    return first


def _sequence(text: str) -> list[str]:
    """Of `1..5`, `01..10..2` or `a..e`."""
    found = re.fullmatch(r"(?:(-?[0-9]+)\.\.(-?[0-9]+)|([a-zA-Z])\.\.([a-zA-Z]))(?:\.\.-?([0-9]+))?", text)
    if not found:
        return []
    first, last = (int(found[1]), int(found[2])) if found[1] else (ord(found[3]), ord(found[4]))
    step = int(found[5] or 1) or 1
    numbers = range(first, last + 1, step) if first <= last else range(first, last - 1, -step)
    if not found[1]:
        return [chr(number) for number in numbers]
    width = max(len(bound) if bound.startswith("0") else 0 for bound in found.group(1, 2))
    return [str(number).zfill(width) for number in numbers[: _MAX_WORDS + 1]]


def _glob(scope: Scope, word: str, is_posix: bool) -> list[str]:
    if _WILDCARDS.isdisjoint(word) or not scope.path(word.translate(_UNMARKING)):
        return []
    found = [""]
    for segment in word.split("/"):
        if not scope.effects.afford(len(found)) or len(segment) > _MAX_NAME:
            return []
        if _WILDCARDS.isdisjoint(segment):
            found = [f"{folder}{segment.translate(_UNMARKING)}/" for folder in found]
            continue
        pattern = segment.replace(_BRACKET + "^", _BRACKET + "!").translate(_TO_FNMATCH)
        found = [
            f"{folder}{name}/"
            for folder in found
            for name in scope.effects.names(scope.path(folder or "."))
            if (_posix_match(name, pattern) if is_posix else _windows_match(name, pattern))
        ]
    words = scope.existing(path[:-1] for path in found)
    return list(filter(scope.is_folder, words)) if word.endswith("/") else words


def _posix_match(name: str, pattern: str) -> bool:
    return fnmatchcase(name, pattern) and (name[0] != "." or pattern[0] == ".")


def _windows_match(name: str, pattern: str) -> bool:
    return pattern == "*.*" or fnmatchcase(name.lower(), pattern.lower())
