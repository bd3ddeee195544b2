"""A Markdown file's frontmatter and body, and typed access to its fields."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from skillkit._base.errors import Unreadable
from skillkit._base.text import line_at
from skillkit._model.keys import fold
from skillkit._read import bounded_yaml, limits
from skillkit._read.indentation import refuse_swallowed_keys
from skillkit._read.repair import repair, tidy

_OPENING = re.compile(r"\s*?^[ \t]*---[ \t]*\n", re.MULTILINE)
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.MULTILINE)
_KEY = re.compile(r"""^[ \t]*["']?[A-Za-z_][\w.-]*["']?[ \t]*:""", re.MULTILINE)
FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


@dataclass
class Page:
    """A parsed Markdown file. Reading a field removes it, so `fields` ends with those that nothing read."""

    body: str
    body_line: int = 1
    fields: dict[str, Any] = field(default_factory=dict)
    lines: dict[str, int] = field(default_factory=dict)
    repaired: list[str] = field(default_factory=list)
    """The lines of the frontmatter, as they were given to the YAML parser."""

    def has(self, key: str) -> bool:
        return self._spelling(key) is not None

    def take(self, key: str) -> Any:
        spelling = self._spelling(key)
        return None if spelling is None else self.fields.pop(spelling)

    def text(self, key: str) -> str:
        with self.reading(key):
            value = self.take(key)
            if isinstance(value, list) and all(isinstance(part, str) for part in value):
                value = " ".join(value)
            if isinstance(value, list | dict):
                raise Unreadable("must be text")
            return "" if value is None else str(value).strip()

    def flag(self, key: str) -> bool | None:
        with self.reading(key):
            value = self.take(key)
            if value is not None and str(value).strip().lower() not in FLAGS:
                raise Unreadable(f"must be true or false, not {value!r}")
            return None if value is None else FLAGS[str(value).strip().lower()]

    def words(self, key: str) -> tuple[str, ...]:
        """A list, or a comma list."""
        with self.reading(key):
            value = self.take(key)
            if value is None:
                return ()
            values = value.split(",") if isinstance(value, str) else value
            if not isinstance(values, list) or any(isinstance(v, list | dict) for v in values):
                raise Unreadable("must be a list of names")
            return tuple(word for v in values if v is not None and (word := str(v).strip()))

    def table(self, key: str) -> dict[str, Any]:
        with self.reading(key):
            value = self.take(key) or {}
            if not isinstance(value, dict):
                raise Unreadable("must be a mapping")
            return value

    @contextmanager
    def reading(self, key: str) -> Iterator[None]:
        """Add the key and its line to any error about its value."""
        spelling = self._spelling(key) or key
        try:
            yield
        except Unreadable as error:
            if error.line:
                raise
            raise Unreadable(f"{spelling}: {error}", self.lines.get(spelling, 1), code=error.code) from None

    def _spelling(self, key: str) -> str | None:
        folded = fold(key)
        found = [spelt for spelt in self.fields if fold(spelt) == folded]
        if len(found) > 1:
            raise Unreadable(f"'{found[0]}' is given again as '{found[1]}'; keep one", self.lines[found[1]])
        return found[0] if found else None


def split(text: str) -> tuple[str, int, int]:
    """The raw frontmatter, its first line, and the offset of the body."""
    if not (opening := _OPENING.match(text)):
        return "", 0, 0
    first_line = opening[0].count("\n") + 1
    closing = _CLOSING.search(text, opening.end())
    header = text[opening.end() : closing.start() if closing else None]
    starts_with_key = _KEY.match(re.sub(r"\A(?:\s|#.*)*+", "", header[:2000]))
    if not closing and starts_with_key:
        raise Unreadable("the frontmatter is not closed; end it with a line `---`", first_line - 1)
    if not closing or not (_KEY.search(header) or re.fullmatch(r"(?:\s|#.*|\{.*\})*+", header)):
        return "", 0, 0  # a horizontal rule
    if len(header) > limits.FRONTMATTER_CHARACTERS:
        raise Unreadable(f"the frontmatter is over {limits.FRONTMATTER_CHARACTERS} characters, the limit", 1)
    return header, first_line, closing.end()


def parse(text: str) -> Page:
    """Parse a Markdown file. `text` must have plain line feeds and no BOM."""
    header, first_line, offset = split(text)
    tidied = tidy(header.split("\n"))
    refuse_swallowed_keys(tidied, first_line)
    repaired = repair(tidied)
    fields, lines = bounded_yaml.load("\n".join(repaired), first_line)
    if not isinstance(fields, dict | None):
        raise Unreadable("the frontmatter must be lines of `key: value`", first_line)
    rest = text[offset:]
    content = len(rest) - len(rest.lstrip())
    start = offset + rest.rfind("\n", 0, content) + 1
    body = text[start:].rstrip()
    return Page(body and f"{body}\n", line_at(text, start), fields or {}, lines, repaired)
