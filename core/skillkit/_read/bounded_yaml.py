"""Loads YAML within size limits. Values such as `1.10` and `2026-01-01` stay text, as they were typed."""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from skillkit._base.errors import Unreadable
from skillkit._read import limits
from skillkit._read.hidden import refuse_hidden

_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}


def load(text: str, first_line: int) -> tuple[Any, dict[str, int]]:
    """The document, and the line of each top-level key."""
    builder = _Builder(yaml.parse(text, Loader=yaml.CSafeLoader), first_line)
    try:
        return builder.document(), builder.lines
    except yaml.MarkedYAMLError as error:
        mark = error.context_mark if "scanning" in (error.context or "") else error.problem_mark
        cause = " ".join(filter(None, (error.problem, error.context)))
        raise Unreadable(f"invalid YAML: {cause}", first_line + (mark.line if mark else 0)) from None
    except yaml.YAMLError as error:
        raise Unreadable(f"invalid YAML: {str(error).splitlines()[0]}", first_line) from None


class _Builder:
    def __init__(self, events: Iterator[Any], first_line: int) -> None:
        self.events = events
        self.first_line = first_line
        self.lines: dict[str, int] = {}
        self.anchors: dict[str, tuple[Any, int]] = {}
        self.nodes = self.aliases = 0

    def document(self) -> Any:
        start = next((event for event in self.events if isinstance(event, yaml.NodeEvent)), None)
        value = None if start is None else self._node(start, 0)
        for event in self.events:
            if isinstance(event, yaml.NodeEvent):
                raise Unreadable("invalid YAML: a second document starts here", self._line(event))
        return value

    def _node(self, event: Any, depth: int) -> Any:
        counted = self.nodes
        self.nodes += 1
        self._check(event, depth, limits.YAML_DEPTH, "levels of nesting")
        value: Any
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise Unreadable(f"invalid YAML: unknown alias *{event.anchor}; quote it", self._line(event))
            value, size = self.anchors[event.anchor]
            self.aliases += 1
            self.nodes += size
            self._check(event, self.aliases, limits.YAML_ALIASES, "aliases")
        elif isinstance(event, yaml.ScalarEvent):
            refuse_hidden(event.value, line=self._line(event))
            self.nodes += len(event.value) // 100  # an alias repeats the length too
            value = _scalar(event.value) if event.implicit[0] else event.value
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self._node(child, depth + 1) for child in self._children()]
        else:
            value = self._mapping(depth)
        self._check(event, self.nodes, limits.YAML_NODES, "values, with aliases expanded")
        if event.anchor and not isinstance(event, yaml.AliasEvent):
            self.anchors[event.anchor] = (value, self.nodes - counted)
        return value

    def _mapping(self, depth: int) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for event in self._children():
            if not isinstance(event, yaml.ScalarEvent):
                raise Unreadable("invalid YAML: a key must be text; quote this value", self._line(event))
            key, value = event.value, self._node(next(self.events), depth + 1)
            refuse_hidden(key, line=self._line(event))
            if key == "<<" and isinstance(value, dict):
                merged |= value
            elif mapping.setdefault(key, value) != value:
                raise Unreadable(f"'{key}' is given twice; keep one", self._line(event))
            if depth == 0:
                self.lines[key] = self._line(event)
        return merged | mapping

    def _children(self) -> Iterator[Any]:
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            yield event

    def _check(self, event: Any, count: int, limit: int, what: str) -> None:
        if count > limit:
            raise Unreadable(f"the frontmatter has more than {limit} {what}, the limit", self._line(event))

    def _line(self, event: Any) -> int:
        return self.first_line + int(event.start_mark.line)


def _scalar(text: str) -> Any:
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    if re.fullmatch(r"-?(?:0|[1-9][0-9]{0,15})", text):
        return int(text)
    return float(text) if re.fullmatch(r"-?[0-9]+\.[0-9]+", text) and str(float(text)) == text else text
