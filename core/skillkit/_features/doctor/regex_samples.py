"""A text that a regular expression finds, for trying guards and patterns."""

import re
import string

_ATOM = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|.", re.DOTALL)
_REPEAT = re.compile(r"(?:[*?]|(?P<plus>\+)|\{(?P<least>\d*),?\d*\})[?+]?")
_GROUP = re.compile(r"\((?:(?P<look>\?<?[=!])|\?P<\w+>|\?>|\?[a-zA-Z-]*:?)?")
_ANCHORS = ("^", "$", r"\b", r"\B", r"\A", r"\Z")
_CHARACTERS = f" {string.ascii_letters}{string.digits}{string.punctuation}\t\n"
_MOST_REPEATS = 200


def sample_text(regex: str) -> str | None:
    """The reading is rough, so each guess is checked. None if no guess fits."""
    for optional_repeats in (0, 1):
        guess = _Guess(regex, optional_repeats).alternatives()
        if guess.strip() and re.search(regex, guess, re.MULTILINE):
            return guess
    return None


class _Guess:
    def __init__(self, regex: str, optional_repeats: int) -> None:
        self._rest = regex
        self._optional_repeats = optional_repeats

    def alternatives(self) -> str:
        first = self._sequence()
        while self._rest.startswith("|"):
            self._rest = self._rest[1:]
            self._sequence()
        return first

    def _sequence(self) -> str:
        text = ""
        while self._rest and self._rest[0] not in "|)":
            text += self._piece() * self._repeats()
        return text

    def _piece(self) -> str:
        if group := self._take(_GROUP):
            inner = self.alternatives()
            self._rest = self._rest.removeprefix(")")
            return "" if group["look"] else inner
        atom = self._take(_ATOM)
        assert atom
        return _character_for(atom[0])

    def _repeats(self) -> int:
        if not (repeat := self._take(_REPEAT)) or repeat["plus"]:
            return 1
        return min(int(repeat["least"] or 0), _MOST_REPEATS) or self._optional_repeats

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self._rest):
            self._rest = self._rest[match.end() :]
        return match


def _character_for(atom: str) -> str:
    if atom in _ANCHORS:
        return ""
    if len(atom) == 1 and atom != ".":
        return atom
    try:
        return next((character for character in _CHARACTERS if re.fullmatch(atom, character)), "")
    except re.error:  # such as a reference to a group
        return ""
