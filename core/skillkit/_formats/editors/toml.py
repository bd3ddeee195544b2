"""Single entries in TOML, added and removed as whole lines."""

import json
import re
import tomllib
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from typing import Any

from skillkit._base.errors import Unreadable
from skillkit._formats.editors.base import MISSING, Address, Editor, KeyPath
from skillkit._formats.parsing import parse_toml
from skillkit._formats.writing import toml_key, toml_value

_KEY = re.compile(r"""(?:"(?:[^"\\]|\\.)*"|'[^']*'|[^="'])+""")
_TOKEN = re.compile(
    r""""{3}(?:[^"\\]++|\\.|"{1,2}(?!"))*+"{3,5}|"(?:[^"\\]++|\\.)*+"|'{3}.*?'{3,5}|'[^']*'|#[^\r\n]*"""
    r"|(?P<open>[\[{])|(?P<close>[\]}])|(?P<break>\r?\n|\Z)",
    re.DOTALL,
)
_COMMA = re.compile(r"(?:\s|#.*)*+(?P<comma>,)[ \t]*")
_EMPTY_LINE = re.compile(r"[ \t]*(?:#.*)?\r?\n")
_BOOLEAN = re.compile(r"=[ \t]*(true|false)")


@dataclass(frozen=True)
class _Statement:
    """A table header or a `key = value`, with the line break after it left out."""

    start: int
    end: int
    table: KeyPath
    path: KeyPath
    key_end: int
    """The offset of its `=`. In a header, the same as `end`."""
    is_header: bool


class TomlEditor(Editor):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._parsed = (self.text, parse_toml(self.text))

    def get(self, address: Address) -> Any:
        if self._parsed[0] != self.text:
            self._parsed = (self.text, parse_toml(self.text))
        value: Any = self._parsed[1]
        for depth, key in enumerate(address.key):
            if not isinstance(value, dict):
                parent = Address(address.key[:depth])
                raise Unreadable(f"'{parent}' must be a table for skillkit to add to it")
            if (value := value.get(key, MISSING)) is MISSING:
                break
        return value

    def put(self, address: Address, value: Any) -> list[KeyPath]:
        key = address.key
        if isinstance(value, bool) and self._set_boolean(key, value):
            return []
        if self.get(address) is not MISSING:
            self.remove(address)
        made = self._insert(key, value)
        self._verify(address, value)
        return made

    def _put_together(self, values: Mapping[Address, Any]) -> list[KeyPath]:
        inline = self._inline_holders()
        made = []
        for are_sections, group in groupby(
            values, lambda address: isinstance(values[address], dict) and not _holder_of(address.key, inline)
        ):
            addresses = list(group)
            if not are_sections:
                made += self._put_each({address: values[address] for address in addresses})
                continue
            self.remove_all([address for address in addresses if self.get(address) is not MISSING])
            for address in addresses:
                self._add_section(address.key, values[address])
            for address in addresses:
                self._verify(address, values[address])
        return made

    def remove(self, address: Address) -> None:
        self.remove_all([address])

    def remove_all(self, addresses: Collection[Address]) -> None:
        if not addresses:
            return
        inline = self._inline_holders()
        for address in addresses:
            if holder := _holder_of(address.key, inline):
                self._cut_pair(address, holder)
                inline = self._inline_holders()
        keys = {address.key for address in addresses}
        for statement in reversed(self._statements()):
            if any(statement.path[: length + 1] in keys for length in range(len(statement.path))):
                self._cut(statement)
        for address in addresses:
            self._verify(address, MISSING)

    def _cut_pair(self, address: Address, holder: _Statement) -> None:
        pair = re.escape(_pair(address.key[len(holder.path) :], self.get(address)))
        # With the comma after it or, if it is the last, with the comma before it.
        with_comma = rf"(?<=[{{,\s]){pair}(?:, ?|(?=\s*\}}))|, ?{pair}(?=\s*\}})"
        if found := re.compile(with_comma).search(self.text, holder.start, holder.end):
            self._splice(*found.span())

    def set_list(self, key: KeyPath, values: Sequence[str]) -> None:
        """Change a list of strings where it stands. Comments between its elements stay."""
        start, end, strings, has_comments = self._list_at(key)
        if not has_comments:
            self._splice(start, end, toml_value(values))
            return
        present = self.get(Address(key))
        for string, value in reversed(list(zip(strings, present, strict=True))):
            if value not in values:
                self._cut_element(string)
        for value in values:
            if value not in present:
                self._append_element(key, value)
        kept = [value for value in present if value in values]
        self._verify(Address(key), kept + [value for value in values if value not in present])

    def set_inline_table(self, key: KeyPath, table: dict[str, Any]) -> bool:
        """Write the value of a `key = { ... }` anew. False if `key` is not written in that way."""
        statement = next((s for s in self._statements() if s.path == key and not s.is_header), None)
        if not statement:
            return False
        opening, *tokens = _TOKEN.finditer(self.text, statement.key_end, statement.end)
        end = max(token.end() for token in tokens if token["close"])
        if any(token[0].startswith("#") and token.start() < end for token in tokens):
            message = f"'{Address(key)}' cannot be changed without losing its comments; write it as a [table]"
            raise Unreadable(message)
        self._splice(opening.start(), end, toml_value(table))
        return True

    def _list_at(self, key: KeyPath) -> tuple[int, int, list[re.Match[str]], bool]:
        """Where a list starts and ends, its strings, and whether it holds comments."""
        statement = next(s for s in self._statements() if s.path == key)
        opening, *tokens = _TOKEN.finditer(self.text, statement.key_end, statement.end)
        closing = next(token for token in tokens if token["close"])
        inside = tokens[: tokens.index(closing)]
        strings = [token for token in inside if token[0].startswith(("'", '"'))]
        return opening.start(), closing.end(), strings, any(token[0].startswith("#") for token in inside)

    def _cut_element(self, string: re.Match[str]) -> None:
        """Remove it with its comma, and with its line if only its own comment is left there."""
        if comma := _COMMA.match(self.text, string.end()):
            self._splice(comma.start("comma"), comma.end())
        self._splice(*string.span())
        if line := _EMPTY_LINE.match(self.text, self.text.rfind("\n", 0, string.start()) + 1):
            self._splice(*line.span())

    def _append_element(self, key: KeyPath, value: str) -> None:
        _, end, strings, _ = self._list_at(key)
        at = len(self.text[: end - 1].rstrip())
        self._splice(at, at, f"\n    {toml_value(value)},")
        if strings and not _COMMA.match(self.text, strings[-1].end()):
            self._splice(strings[-1].end(), strings[-1].end(), ",")

    def prune(self, container: KeyPath) -> bool:
        section = [s for s in self._statements() if s.table == container]
        if len(section) == 1:
            self._cut(section[0])
        return len(section) <= 1

    def _set_boolean(self, key: KeyPath, value: bool) -> bool:
        """Change a boolean in place, so that its comment stays and it can be changed back."""
        for statement in self._statements():
            if statement.path == key and (boolean := _BOOLEAN.match(self.text, statement.key_end)):
                self._splice(*boolean.span(1), toml_value(value))
                return True
        return False

    def _insert(self, key: KeyPath, value: Any) -> list[KeyPath]:
        table = key[:-1]
        in_table = [s for s in self._statements() if s.path[: len(table)] == table]
        if holder := _holder_of(key, self._inline_holders()):
            pair = _pair(key[len(holder.path) :], value)
            brace = self.text.index("{", holder.key_end)
            members = self.text[brace + 1 : holder.end].lstrip()
            at = holder.end - len(members)
            self._splice(at, at, pair if members.startswith("}") else f"{pair}, ")
        elif isinstance(value, dict):
            self._add_section(key, value)
        elif siblings := [s for s in in_table if len(s.table) <= len(table)]:
            last = siblings[-1]
            self._splice(last.end, last.end, f"\n{_pair(key[len(last.table) :], value)}")
        elif table:
            self._add_section(table, {key[-1]: value})
            return [table]
        else:
            directive = re.match(r"#:.*\n", self.text)  # editors look for `#:schema` on the first line
            at = directive.end() if directive else 0
            self._splice(at, at, f"{_pair(key, value)}\n")
        return []

    def _add_section(self, table: KeyPath, values: dict[str, Any]) -> None:
        section = "\n".join([f"[{toml_key(*table)}]", *(_pair((k,), v) for k, v in values.items())])
        if not self.text:
            section = f"{section}\n"
        else:
            section = f"\n{section}\n" if self.text.endswith("\n") else f"\n\n{section}"
        self._splice(len(self.text), len(self.text), section)

    def _cut(self, statement: _Statement) -> None:
        before, after = self.text[: statement.start], self.text[statement.end :]
        if statement.is_header and f"\n{before[-3:]}".endswith(("\n\n", "\n\r\n")):
            before = _chomp(before)
        if before.endswith(self.newline) or not after:
            self.text = _chomp(before) + after
        else:
            self.text = before + after.partition("\n")[2]

    def _inline_holders(self) -> dict[KeyPath, _Statement]:
        """Each `key = value` by its path, since any of them may be a `table = { ... }`."""
        return {s.path: s for s in reversed(self._statements()) if not s.is_header}

    def _statements(self) -> list[_Statement]:
        statements = []
        table: KeyPath = ()
        for start, end in _logical_lines(self.text):
            text = self.text[start:end].lstrip()
            if text.startswith("["):
                table = _path_of(text)
                statements.append(_Statement(start, end, table, table, end, is_header=True))
            elif not text.startswith("#") and (name := _KEY.match(text)):
                path = table + _path_of(f"{name[0]} = 0")
                key_end = end - len(text) + name.end()
                statements.append(_Statement(start, end, table, path, key_end, is_header=False))
        return statements

    def _verify(self, address: Address, expected: Any) -> None:
        with suppress(Unreadable):
            if self.get(address) == expected:
                return
        table = json.dumps(address.key[0])
        raise Unreadable(f"'{address}' cannot be changed in place; write {table} as a [table] of its own")


def _holder_of(key: KeyPath, holders: Mapping[KeyPath, _Statement]) -> _Statement | None:
    """The inline table that `key` lies in."""
    return next((holders[key[:length]] for length in range(len(key)) if key[:length] in holders), None)


def _pair(key: KeyPath, value: Any) -> str:
    return f"{toml_key(*key)} = {toml_value(value)}"


def _logical_lines(text: str) -> Iterator[tuple[int, int]]:
    """The span of each line of valid TOML, with the further lines of a long value."""
    start = depth = 0
    for token in _TOKEN.finditer(text):
        if token["open"]:
            depth += 1
        elif token["close"]:
            depth -= 1
        elif token["break"] is not None and not depth:
            yield start, token.start()
            start = token.end()


@cache
def _path_of(statement: str) -> KeyPath:
    data = tomllib.loads(statement)
    path: list[str] = []
    while isinstance(data, dict) and data:
        ((key, data),) = data.items()
        path.append(key)
    return tuple(path)


def _chomp(text: str) -> str:
    return text.removesuffix("\n").removesuffix("\r")
