"""The part of a pull request's description that is published as release notes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from pathlib import Path

from markdown_it import MarkdownIt

_PARSER = MarkdownIt()
# Code is matched first, so that a comment which it shows is kept.
_CODE_OR_COMMENT = re.compile(
    r"(?P<code>^ *(?P<fence>```+|~~~+)[^`\n]*$.*?(?:^ *(?P=fence)|\Z)|(?P<ticks>`+)[^\n]*?(?P=ticks))"
    r"|<!--.*?-->|^ {0,3}<!--.*",
    re.DOTALL | re.MULTILINE,
)
_PLACEHOLDER = re.compile(
    r"""
      (?: todo | tbd | tba | wip | fixme | xxx+ | placeholder | description | coming\ soon | \.\.\. | … ) \W*
    | (?: todo | tbd | fixme ) \s* [:(] .*
    | .* \b lorem\ ipsum \b .*
    | [<\[({] \s* (?: add | describe | description | insert | summary | your ) \s [^=<>\[\]()]* [>\])}]
    """,
    re.IGNORECASE | re.VERBOSE,
)
_NOTHING = re.compile(r"\W*(?:n/?a|none|no response|no description provided)?\W*", re.IGNORECASE)
_NOTES_HEADING = re.compile(r"\W*release[ -]notes?\W*", re.IGNORECASE)
_TEMPLATE = "pull_request_template"


@dataclass(frozen=True)
class _Block:
    """A heading, a paragraph, a list item or the like."""

    source: str
    """Its Markdown, with the blank lines that follow it."""
    text: str
    """Its text, without markers and code blocks."""
    depth: int = 0
    """A heading's level, and 0 for any other block."""
    has_code: bool = False


class Description:
    """A pull request's description, compared with the repository's templates."""

    def __init__(self, body: str | None, templates: Sequence[str] = ()) -> None:
        self._blocks = list(_blocks(body or ""))
        self._template = {_normalized(block) for template in templates for block in _blocks(template)}

    @property
    def is_only_template(self) -> bool:
        return not self._kept and any(_normalized(block) in self._template for block in self._blocks)

    @property
    def placeholders(self) -> list[str]:
        lines = (line for block in self._kept if not block.depth for line in block.text.splitlines())
        return [line for line in lines if _PLACEHOLDER.fullmatch(line.strip("*_ "))]

    def notes(self) -> str:
        """Markdown, with headings that fit below those of the release notes."""
        blocks = (f"\n#### {block.text}\n\n" if block.depth else block.source for block in self._kept)
        return "".join(blocks).replace("\n\n\n####", "\n\n####").strip("\n")

    @cached_property
    def _kept(self) -> list[_Block]:
        """The blocks to publish: no text of the template, and no heading with nothing under it."""
        blocks = self._blocks
        for at, block in enumerate(self._blocks):
            if block.depth and _NOTES_HEADING.fullmatch(block.text):
                blocks = _section(self._blocks, at)
                break
        blocks = [block for block in blocks if block.depth or self._says_something(block)]
        return [
            block
            for at, block in enumerate(blocks)
            if not block.depth or any(not under.depth for under in _section(blocks, at))
        ]

    def _says_something(self, block: _Block) -> bool:
        is_blank = _NOTHING.fullmatch(block.text) and not block.has_code
        return not is_blank and _normalized(block) not in self._template


def read_templates(root: Path) -> list[str]:
    """The pull request templates, from the places where GitHub looks for them."""
    places = [path for folder in (".", ".github", "docs") for path in (root / folder).glob("*")]
    found = [path for path in places if path.stem.lower() == _TEMPLATE]
    files = [file for path in found for file in (path.iterdir() if path.is_dir() else [path])]
    return [file.read_text("utf-8-sig", errors="replace") for file in files if file.is_file()]


def _blocks(markdown: str) -> Iterator[_Block]:
    markdown = re.sub(r"\r\n?", "\n", markdown)
    markdown = _CODE_OR_COMMENT.sub(lambda match: match["code"] or "", markdown)
    lines = markdown.rstrip().split("\n")
    tokens = _PARSER.parse(markdown)
    starts = []
    for at, token in enumerate(tokens):
        outermost_level = 1 if token.type == "list_item_open" else 0  # each item of a list is a block
        if token.map and token.level == outermost_level and "list_open" not in token.type:
            starts.append((at, token.map[0]))
    ends = [*starts[1:], (len(tokens), len(lines))]
    for (first, top), (last, bottom) in zip(starts, ends, strict=False):
        own = tokens[first:last]
        text = "\n".join(token.content.strip() for token in own if token.type in ("inline", "html_block"))
        depth = int(own[0].tag[1]) if own[0].type == "heading_open" else 0
        has_code = any(token.tag == "code" and token.content.strip() for token in own)
        yield _Block("\n".join(lines[top:bottom]) + "\n", text, depth, has_code)


def _section(blocks: Sequence[_Block], at: int) -> list[_Block]:
    """The blocks under the heading at index `at`, with its subsections."""
    return list(takewhile(lambda block: not 0 < block.depth <= blocks[at].depth, blocks[at + 1 :]))


def _normalized(block: _Block) -> str:
    """A block's text for comparing with a template. Case, white space and ticked boxes are ignored."""
    return " ".join(re.sub(r"\[x\]", "[ ]", block.source.casefold()).split())
