"""Moving through a command's text. It uses no regular expression: compiling one costs more than all this."""

from __future__ import annotations


class Scanner:
    def __init__(self, text: str) -> None:
        self._text = text
        self._at = 0

    def _escaped_until(self, closer: str, escapable: str) -> str:
        pieces = [self._run_until(closer + "\\")]
        while self._take(("\\",)):
            pieces += [self._take(tuple(escapable)) or "\\", self._run_until(closer + "\\")]
        self._at += 1
        return "".join(pieces)

    def _peek(self) -> str:
        return self._text[self._at : self._at + 1]

    def _take(self, choices: tuple[str, ...]) -> str:
        if not self._text.startswith(choices, self._at):
            return ""
        taken = next(choice for choice in choices if self._text.startswith(choice, self._at))
        self._at += len(taken)
        return taken

    def _skip_any(self, characters: str) -> None:
        while self._at < len(self._text) and self._text[self._at] in characters:
            self._at += 1

    def _run_until(self, characters: str | frozenset[str]) -> str:
        start = self._at
        while self._at < len(self._text) and self._text[self._at] not in characters:
            self._at += 1
        return self._text[start : self._at]

    def _skip_past(self, closer: str) -> str:
        """The text before `closer`, or all that is left."""
        start, end = self._at, self._text.find(closer, self._at)
        end = len(self._text) if end < 0 else end
        self._at = end + len(closer)
        return self._text[start:end]
