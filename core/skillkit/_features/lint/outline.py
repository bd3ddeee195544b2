"""The headings, links and sentences of a Markdown text, with their lines. Code blocks are skipped."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

_BLOCK_PARSER = MarkdownIt("commonmark").enable("table").disable("inline")
_INLINE_PARSER = MarkdownIt("commonmark")
_HTML_LINK = re.compile(r"""<(?:a|img)\s[^<>]*?\b(?:href|src)=["']([^"']+)""", re.IGNORECASE)
_HTML_ANCHOR = re.compile(r"""\b(?:id|name)=["']([^"']+)""")
_HTML_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_CODE_SPAN = re.compile(r"(?<![`\\])(`+)(?!`).*?(?<!`)\1(?!`)", re.DOTALL)
_SENTENCE = re.compile(r"\S.*?(?:[.!?](?=\s+[^a-z\s]|\s*\Z)|\Z)", re.DOTALL)


@dataclass(frozen=True)
class Span:
    text: str
    line: int

    def line_at(self, offset: int) -> int:
        return self.line + self.text.count("\n", 0, offset)


@dataclass(frozen=True)
class Block:
    text: str
    """Without markup. Of a list item, only the first paragraph."""
    line: int
    end: int
    """The first line after it."""


@dataclass(frozen=True)
class Heading(Block):
    level: int
    source: str
    anchor: str


@dataclass(frozen=True)
class Fence(Block):
    language: str
    marker: str
    is_closed: bool


class Outline:
    def __init__(self, text: str, first_line: int = 1) -> None:
        self._definitions: dict[str, Any] = {}
        self._tokens = _BLOCK_PARSER.parse(f"{text}\n", self._definitions)
        self._lines = text.split("\n")
        self._first_line = first_line

    @cached_property
    def headings(self) -> list[Heading]:
        headings = []
        seen: Counter[str] = Counter()
        for opening, inline in pairwise(self._tokens):
            if opening.type == "heading_open":
                text = self._plain(inline)
                name = slug(text)
                anchor = f"{name}-{seen[name]}" if seen[name] else name
                seen[name] += 1
                # One inside a quotation or a list does not divide the text.
                level = 0 if opening.level else int(opening.tag[1])
                headings.append(Heading(text, *self._extent(opening), level, inline.content, anchor))
        return headings

    @cached_property
    def anchors(self) -> set[str]:
        named = (name.lower() for html in self._html() for name in _HTML_ANCHOR.findall(html.text))
        return {"", "top", *named, *(heading.anchor for heading in self.headings)}

    @cached_property
    def links(self) -> list[Span]:
        """The targets of links and images."""
        inline = ((token.attrGet("href") or token.attrGet("src"), line) for token, line in self._inline)
        in_html = ((html, link) for html in self._html() for link in _HTML_LINK.finditer(html.text))
        return [
            *(Span(str(target), line) for target, line in inline if target),
            *(Span(link[1], html.line_at(link.start())) for html, link in in_html),
        ]

    @property
    def code_spans(self) -> list[Span]:
        return [Span(token.content, line) for token, line in self._parts("`") if token.type == "code_inline"]

    @cached_property
    def fences(self) -> list[Fence]:
        fences = []
        for token in self._tokens:
            if token.type == "fence" and token.map:
                language = token.info.strip().lower().partition(" ")[0]
                # A closed block has a line before its content and one after it.
                is_closed = token.map[1] - token.map[0] == token.content.count("\n") + 2
                fences.append(Fence(token.content, *self._extent(token), language, token.markup, is_closed))
        return fences

    @cached_property
    def fenced_lines(self) -> set[int]:
        return {line for fence in self.fences for line in range(fence.line, fence.end)}

    @cached_property
    def paragraphs(self) -> list[Span]:
        """The text of each paragraph, heading and table cell, with its markup."""
        return [
            Span(token.content, self._extent(token)[0]) for token in self._tokens if token.type == "inline"
        ]

    @cached_property
    def sentences(self) -> list[Span]:
        """The sentences of the text, with their markup."""
        return [sentence for paragraph in self.paragraphs for sentence in sentences(paragraph)]

    @property
    def comments(self) -> list[Span]:
        """The HTML comments that stand by themselves."""
        blocks = (token for token in self._tokens if token.type == "html_block")
        return [Span(t.content, self._extent(t)[0]) for t in blocks if t.content.startswith("<!--")]

    def first_list(self, start: int, end: int) -> list[Block]:
        """The items of the first list between two lines."""
        items = []
        for at, token in enumerate(self._tokens):
            if token.type == "list_item_open" and token.level == 1 and start <= self._extent(token)[0] < end:
                first, after = self._extent(token)
                inlines = (t for t in self._tokens[at : at + 6] if t.type == "inline")
                text = next((self._plain(t) for t in inlines if self._extent(t)[0] < after), "")
                items.append(Block(text, first, after))
            elif items and token.level == 0:
                break
        return items

    def _extent(self, token: Token) -> tuple[int, int]:
        start, end = token.map or (0, 0)
        while end > start + 1 and not self._lines[end - 1].strip():
            end -= 1
        return start + self._first_line, end + self._first_line

    def _children(self, block: Token) -> list[Token]:
        if not block.children:
            block.children = _INLINE_PARSER.parseInline(block.content, self._definitions)[0].children
        return block.children or []

    @cached_property
    def _inline(self) -> list[tuple[Token, int]]:
        """The parts, with their lines, of each paragraph that may hold a link or HTML."""
        return self._parts("<", "[" if self._definitions else "](")

    def _parts(self, *marks: str) -> list[tuple[Token, int]]:
        """Parsing inside paragraphs is most of the cost, so it is done only in those with one of `marks`."""
        parts = []
        for block in self._tokens:
            if block.type != "inline" or not any(mark in block.content for mark in marks):
                continue
            line = self._extent(block)[0]
            code_spans = _CODE_SPAN.finditer(block.content)  # their tokens have lost the line breaks
            for token in self._children(block):
                parts.append((token, line))
                span = next(code_spans, None) if token.type == "code_inline" else None
                text = span[0] if span else token.content
                line += 1 if token.type.endswith("break") else text.count("\n")
        return parts

    def _plain(self, inline: Token) -> str:
        words = (t for t in self._children(inline) if t.type in ("text", "code_inline", "softbreak"))
        return "".join(" " if token.type == "softbreak" else token.content for token in words).strip()

    def _html(self) -> Iterator[Span]:
        blocks = ((token, self._extent(token)[0]) for token in self._tokens if token.type == "html_block")
        for token, line in (*blocks, *(pair for pair in self._inline if pair[0].type == "html_inline")):
            yield Span(_HTML_COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), token.content), line)


def slug(heading: str) -> str:
    """The anchor that GitHub makes of a heading's text."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def sentences(text: Span) -> list[Span]:
    return [Span(sentence[0], text.line_at(sentence.start())) for sentence in _SENTENCE.finditer(text.text)]
