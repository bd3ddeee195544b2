"""Finds an item's text in a request by rare passages. Markers would change what is being measured."""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass

# What a harness or a translation may change: comments, link targets, placeholders, expansions and imports.
_UNSTABLE = re.compile(
    r"<!--.*?-->|\]\([^)\n]*\)|^ *\[[^\]\n]+\]:[^\n]*|\\?\$\S*|!`[^`]*`|(?<!\S)@\S+|\n",
    re.DOTALL | re.MULTILINE,
)
_DISTINCTIVE_LENGTH = 30


def plain(text: str) -> str:
    """`text` without the escaping and the line wrapping that listings add."""
    return " ".join(html.unescape(text).replace('\\"', '"').replace("\\n", " ").split())


def is_distinctive(passage: str) -> bool:
    return len(passage) >= _DISTINCTIVE_LENGTH


@dataclass(frozen=True)
class Trace:
    """A passage near the start of a text and one near its end, each as rare as could be found."""

    head: str
    tail: str
    head_twins: int
    """How often `head` occurs in all the texts that are expected, its own included."""

    def count(self, received: str) -> int:
        """How many copies of the text there are in `received`, which is `plain`."""
        found = occurrences(self.head, received)
        return max(1, found - self.head_twins + 1) if found else 0

    def is_cut(self, received: str) -> bool:
        return self.tail not in received


class Tracer:
    def __init__(self, texts: Sequence[str]) -> None:
        self._everything = "\n".join(map(plain, texts))

    def trace(self, text: str) -> Trace | None:
        """None for a text with no stable words."""
        passages = [passage for piece in _UNSTABLE.split(text) if re.search(r"\w", passage := plain(piece))]
        if not passages:
            return None
        long = [passage for passage in passages if is_distinctive(passage)]
        long = long or [max(passages, key=len)]
        head, tail = self._rarest(long), self._rarest(long[::-1])
        return Trace(head, tail, max(1, occurrences(head, self._everything)))

    def _rarest(self, passages: Sequence[str]) -> str:
        unique = (passage for passage in passages if occurrences(passage, self._everything) == 1)
        return next(unique, passages[0])


def occurrences(passage: str, text: str) -> int:
    """Count `passage` as whole words, so that `rule 1` is not found in `rule 10`."""
    found, at = 0, text.find(passage)
    while at >= 0:
        end = at + len(passage)
        starts_in_a_word = text[at - 1 : at].isalnum() and passage[0].isalnum()
        ends_in_a_word = text[end : end + 1].isalnum() and passage[-1].isalnum()
        if not (starts_in_a_word or ends_in_a_word):
            found += 1
        at = text.find(passage, end)
    return found
