"""JSON with comments and trailing commas, parsed into nodes with their offsets in the text."""

import json
import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NoReturn

from skillkit._base.errors import Unreadable
from skillkit._base.text import line_at

_MAX_DEPTH = 200
_TRIVIA = re.compile(r"(?:[ \t\r\n]+|//[^\r\n]*|/\*.*?\*/)*+", re.DOTALL)
_SCALAR = re.compile(r'"(?:[^"\\\n]|\\.)*+"|-?\d[\d.eE+-]*|true|false|null')


@dataclass(eq=False)
class Node:
    start: int
    end: int = 0
    value: Any = None
    children: list["Node"] = field(default_factory=list)
    key: str | None = None
    head: int = 0
    """Where it starts as a child: at its key, if it has one."""
    comma: int | None = None
    """The offset of the comma that follows it."""

    @cached_property
    def by_name(self) -> dict[str | None, list["Node"]]:
        """An object's children by key, or an array's strings by value. Its other elements are under None."""
        named = defaultdict(list)
        for child in self.children:
            is_listed_text = child.key is None and isinstance(child.value, str)
            named[child.value if is_listed_text else child.key].append(child)
        return named


def parse(text: str) -> Node | None:
    """The root node, or None for text that holds only comments and spaces."""
    parser = _Parser(text)
    if not parser.peek():
        return None
    root = parser.value(0)
    if parser.peek():
        parser.fail("the end of the file")
    return root


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0

    def peek(self) -> str:
        trivia = _TRIVIA.match(self.text, self.at)
        self.at = trivia.end() if trivia else self.at
        return self.text[self.at : self.at + 1]

    def fail(self, expected: str) -> NoReturn:
        raise Unreadable(f"is not valid JSON: expected {expected}", line_at(self.text, self.at))

    def value(self, depth: int) -> Node:
        if depth > _MAX_DEPTH:
            self.fail(f"at most {_MAX_DEPTH} levels of nesting")
        closer = {"{": "}", "[": "]"}.get(self.peek())
        return self._container(closer, depth) if closer else self._scalar()

    def _scalar(self) -> Node:
        token = _SCALAR.match(self.text, self.at) or self.fail("a value")
        try:
            node = Node(self.at, token.end(), json.loads(token[0]))
        except ValueError:
            self.fail("a value")
        self.at = node.end
        return node

    def _container(self, closer: str, depth: int) -> Node:
        node = Node(self.at)
        self.at += 1
        while self.peek() != closer:
            head = self.at
            key = self._key() if closer == "}" else None
            child = self.value(depth + 1)
            child.key, child.head = key, head
            node.children.append(child)
            if self.peek() == ",":
                child.comma = self.at
                self.at += 1
            elif self.peek() != closer:
                self.fail(f"',' or '{closer}'")
        self.at = node.end = self.at + 1
        children = node.children
        node.value = {c.key: c.value for c in children} if closer == "}" else [c.value for c in children]
        return node

    def _key(self) -> str:
        if self.peek() != '"':
            self.fail("a key in double quotes")
        key: str = self._scalar().value
        if self.peek() != ":":
            self.fail("':'")
        self.at += 1
        return key
