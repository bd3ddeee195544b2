"""A program's arguments, read as getopt reads them."""

from __future__ import annotations


class Arguments:
    """Options are named without their dashes.

    `valued` lists those that take a value, and `attached` the letters whose value is the rest of their word.
    With `in_order`, the first operand ends the options.
    """

    def __init__(
        self, words: list[str], valued: str = "", attached: str = "", in_order: bool = False
    ) -> None:
        self.operands: list[str] = []
        self._options: dict[str, list[str]] = {}
        takes_value = valued.split()
        rest = iter(words)
        for word in rest:
            if word == "--":
                self.operands += rest
            elif word.startswith("--"):
                name, equals, value = word[2:].partition("=")
                self._add(name, next(rest, "") if name in takes_value and not equals else value)
            elif word.startswith("-") and word != "-":
                for end, letter in enumerate(word[1:], 2):
                    if letter in takes_value:
                        self._add(letter, word[end:] or next(rest, ""))
                        break
                    if letter in attached:
                        self._add(letter, word[end:])
                        break
                    self._add(letter, "")
            else:
                self.operands += [word, *rest] if in_order else [word]

    def has(self, names: str) -> bool:
        """Whether any of these options was given."""
        return any(name in self._options for name in names.split())

    def values(self, names: str) -> list[str]:
        return [value for name in names.split() for value in self._options.get(name, ())]

    def value(self, names: str) -> str:
        values = self.values(names)
        return values[-1] if values else ""

    def _add(self, name: str, value: str) -> None:
        self._options.setdefault(name, []).append(value)
