"""Keeping once what several instruction files say alike."""

import re
from collections.abc import Collection

_HEADING = re.compile(r"#{1,6}(?=\s)")
_FENCE = re.compile(r"\s*(`{3,}|~{3,})")


def paragraphs_in(text: str) -> set[str]:
    """Each paragraph with its spacing evened out. Headings and horizontal lines do not count."""
    return {_words(block) for block in _blocks(text) if not _is_structure(block)}


def without_paragraphs(text: str, known: Collection[str]) -> str:
    """A heading goes too, if it has lost all that stood under it."""
    blocks = _blocks(text)
    dropped = {number for number, block in enumerate(blocks) if _words(block) in known}
    if not dropped:
        return text
    for number, block in enumerate(blocks):
        content = [n for n in _section(blocks, number) if not _is_structure(blocks[n])]
        if _level(block) and content and dropped.issuperset(content):
            dropped.add(number)
    kept = [block for number, block in enumerate(blocks) if number not in dropped]
    return "" if all(map(_is_structure, kept)) else "".join(kept).strip() + "\n"


def _blocks(text: str) -> list[str]:
    """Pieces that add up to `text`. Code is never split, and `Run this:` stays with what it leads to."""
    blocks, fence = [""], ""
    for line in text.splitlines(keepends=True):
        last = blocks[-1]
        is_after_a_gap = bool(re.search(r"\n\s*\n\Z", last)) and not last.rstrip().endswith(":")
        is_new = _level(line) or _level(last) or (is_after_a_gap and not line[0].isspace())
        if is_new and not fence and line.strip() and last.strip():
            blocks.append("")
        blocks[-1] += line
        if mark := _FENCE.match(line):
            if not fence:
                fence = mark[1]
            elif mark[1].startswith(fence):
                fence = ""
    return blocks


def _section(blocks: list[str], start: int) -> range:
    """The numbers of the blocks under a heading."""
    level = _level(blocks[start])
    ends = (n for n in range(start + 1, len(blocks)) if 0 < _level(blocks[n]) <= level)
    return range(start + 1, next(ends, len(blocks))) if level else range(0)


def _level(block: str) -> int:
    heading = _HEADING.match(block)
    return len(heading[0]) if heading else 0


def _is_structure(block: str) -> bool:
    return bool(_level(block)) or not re.search(r"\w", block)


def _words(block: str) -> str:
    return " ".join(block.split())
