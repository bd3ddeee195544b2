"""The headings, links and sentences of a Markdown text, with their lines. Code blocks are skipped."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token

_PARSER = MarkdownIt("commonmark").enable("table")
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


class Outline:
    def __init__(self, text: str, first_line: int = 1) -> None:
        self._tokens = _PARSER.parse(text)
        self._lines = text.split("\n")
        self._first_line = first_line

    @cached_property
    def headings(self) -> list[Heading]:
        headings = []
        seen: Counter[str] = Counter()
        for opening, inline in pairwise(self._tokens):
            if opening.type == "heading_open":
                text = _plain(inline)
                slug = re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-")  # as GitHub makes it
                anchor = f"{slug}-{seen[slug]}" if seen[slug] else slug
                seen[slug] += 1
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
        inline = ((token.attrGet("href") or token.attrGet("src"), line) for token, line in self._inline())
        in_html = ((html, link) for html in self._html() for link in _HTML_LINK.finditer(html.text))
        return [
            *(Span(str(target), line) for target, line in inline if target),
            *(Span(link[1], html.line_at(link.start())) for html, link in in_html),
        ]

    @property
    def code_spans(self) -> list[Span]:
        return [Span(token.content, line) for token, line in self._inline() if token.type == "code_inline"]

    @property
    def fences(self) -> list[Block]:
        return [Block(token.content, *self._extent(token)) for token in self._tokens if token.type == "fence"]

    @cached_property
    def sentences(self) -> list[Span]:
        """The sentences of the text, with their markup."""
        texts = (Span(t.content, self._extent(t)[0]) for t in self._tokens if t.type == "inline")
        return [sentence for text in texts for sentence in sentences(text)]

    def first_list(self, start: int, end: int) -> list[Block]:
        """The items of the first list between two lines."""
        items = []
        for at, token in enumerate(self._tokens):
            if token.type == "list_item_open" and token.level == 1 and start <= self._extent(token)[0] < end:
                first, after = self._extent(token)
                inlines = (t for t in self._tokens[at : at + 6] if t.type == "inline")
                text = next((_plain(t) for t in inlines if self._extent(t)[0] < after), "")
                items.append(Block(text, first, after))
            elif items and token.level == 0:
                break
        return items

    def _extent(self, token: Token) -> tuple[int, int]:
        start, end = token.map or (0, 0)
        while end > start + 1 and not self._lines[end - 1].strip():
            end -= 1
        return start + self._first_line, end + self._first_line

    def _inline(self) -> Iterator[tuple[Token, int]]:
        for block in (token for token in self._tokens if token.type == "inline"):
            line = self._extent(block)[0]
            code_spans = _CODE_SPAN.finditer(block.content)  # their tokens have lost the line breaks
            for token in block.children or ():
                yield token, line
                span = next(code_spans, None) if token.type == "code_inline" else None
                text = span[0] if span else token.content
                line += 1 if token.type.endswith("break") else text.count("\n")

    def _html(self) -> Iterator[Span]:
        blocks = ((token, self._extent(token)[0]) for token in self._tokens if token.type == "html_block")
        for token, line in (*blocks, *(pair for pair in self._inline() if pair[0].type == "html_inline")):
            yield Span(_HTML_COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), token.content), line)


def sentences(text: Span) -> list[Span]:
    return [Span(sentence[0], text.line_at(sentence.start())) for sentence in _SENTENCE.finditer(text.text)]


def _plain(inline: Token) -> str:
    words = (t for t in inline.children or () if t.type in ("text", "code_inline", "softbreak"))
    return "".join(" " if token.type == "softbreak" else token.content for token in words).strip()
