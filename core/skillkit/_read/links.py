"""Finding the relative links in Markdown."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from skillkit._model.items import BaseItem, Item

_LINK = re.compile(
    r"`(?P<code>\.\./[^`\s#]+)`"  # a path alone
    r"|(?P<ticks>`{1,3})[^`\n]+(?P=ticks)"  # other code is left as it is
    r"|(?:\]\( *|^ {0,3}\[[^\]\n]{1,200}\]: *)(?:<(?P<wrapped>[^<>#\n]+)|(?P<plain>[^\s()#<]+))",
    re.MULTILINE,
)
# Each of these starts with a literal, which `re` finds many times faster than `_LINK`.
_SIGNS_OF_A_LINK = (re.compile(r"\][(:] *(?!https?:|#)"), re.compile(r"`\.\./"))
_FENCE = re.compile(r"\n[ \t>]*+(?P<fence>```+|~~~+)(?=(?P<info>[^`\n]*+\n)?)")
_LONGEST_PATH = 4096


class RelativeLink(NamedTuple):
    start: int
    end: int
    form: str
    """`plain`, `wrapped` in angle brackets, or a path in `code`."""
    target: str

    def path_from(self, folder: str) -> str:
        return os.path.normpath(os.path.join(folder, self.target))


def markdown_texts(item: BaseItem) -> Iterator[tuple[Path, str]]:
    """An item's body and each Markdown file that comes with it, after the file that it was read from."""
    if isinstance(item, Item):
        yield item.path, item.body
    for file in item.files:
        if file.origin and file.path.endswith(".md"):
            yield file.origin, file.text


def relative_links(text: str) -> Iterator[RelativeLink]:
    for start, end in _lines_with_links(text):
        for match in _LINK.finditer(text, start, end):
            if not (form := match.lastgroup) or form == "ticks":
                continue
            target = unquote(match[form])
            if len(target) <= _LONGEST_PATH and not re.search(r"^[/$]|[:\0]", target):
                yield RelativeLink(*match.span(form), form, target)


def _lines_with_links(text: str) -> Iterator[tuple[int, int]]:
    """The span of each line outside code blocks that may hold a relative link."""
    signs = sorted(sign.start() for pattern in _SIGNS_OF_A_LINK for sign in pattern.finditer(text))
    blocks = _code_blocks(text)
    block_start = block_end = prose_start = line_end = 0
    for offset in signs:
        while block_end <= offset:
            prose_start = block_end
            block_start, block_end = next(blocks, (len(text), len(text)))
        if line_end <= offset < block_start:
            line_end = text.find("\n", offset) + 1 or len(text)
            yield max(prose_start, text.rfind("\n", 0, offset) + 1), line_end


def _code_blocks(text: str) -> Iterator[tuple[int, int]]:
    start, opening = 0, ""
    for line in _FENCE.finditer(f"\n{text}"):  # so each offset is one more than in `text`
        if not opening and line["info"]:
            start, opening = line.start(), line["fence"]
        elif opening and line["fence"].startswith(opening):
            yield start, line.start("fence") - 1 + len(opening)
            opening = ""
    if opening:
        yield start, len(text)
