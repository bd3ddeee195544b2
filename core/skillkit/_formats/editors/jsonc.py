"""Single entries in JSON and JSONC."""

import json
import re
from typing import Any

from skillkit._base.errors import Unreadable
from skillkit._formats.editors.base import MISSING, Address, Editor, Key
from skillkit._formats.editors.jsonc_tree import Node, parse

_LINE_COMMENT = re.compile(r"[ \t]*(?://[^\r\n]*)?(?=\r?\n)")
_NEW_LINE = re.compile(r"\r?\n[ \t]*")


class JsonEditor(Editor):
    seed = "{}\n"

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._parsed = (self.text, parse(self.text))

    def get(self, address: Address) -> Any:
        trail, found = self._follow(address)
        return trail[-1].value if found else MISSING

    def put(self, address: Address, value: Any) -> list[Key]:
        made: list[Key] = []
        if self._root() is None:
            self.text = "{}" + self.text
            made.append(())
        trail, found = self._follow(address)
        if found:
            node = trail[-1]
            self._splice(node.start, node.end, self._dump(value, self._indent_at(node.head)))
            return made
        missing = address.key[len(trail) - 1 :]
        if address.member is not None and missing:
            value = [value]
        for key in reversed(missing[1:]):
            value = {key: value}
        self._append(trail[-1], missing[0] if missing else None, value)
        deepest = len(address.key) - 1 if address.member is None else len(address.key)
        return made + [address.key[:depth] for depth in range(len(trail), deepest + 1)]

    def remove(self, address: Address) -> None:
        trail, found = self._follow(address)
        if found:
            self._cut(trail[-2], trail[-1])

    def copies(self, address: Address) -> list[Any]:
        return [node.value for _, node in self._copies(address)]

    def _remove_last_copy(self, address: Address) -> None:
        self._cut(*self._copies(address)[-1])

    def _copies(self, address: Address) -> list[tuple[Node, Node]]:
        """Each node at `address`, after its parent."""
        member = address.member
        trail, found = self._follow(Address(address.key[:-1] if member is None else address.key))
        if not found:
            return []
        parent = trail[-1]
        if member is None:
            self._expect(parent, dict, "an object")
            return [(parent, child) for child in parent.children if child.key == address.key[-1]]
        self._expect(parent, list, "an array")
        return [(parent, child) for child in parent.children if _is_member(child.value, member)]

    def prune(self, container: Key) -> bool:
        trail, found = self._follow(Address(container))
        if not found:
            return True
        node = trail[-1]
        if self.text[node.start + 1 : node.end - 1].strip() or not isinstance(node.value, dict | list):
            return False
        if container:
            self._cut(trail[-2], node)
        else:
            self._splice(node.start, node.end)
        return True

    def _root(self) -> Node | None:
        if self._parsed[0] != self.text:
            self._parsed = (self.text, parse(self.text))
        return self._parsed[1]

    def _follow(self, address: Address) -> tuple[list[Node], bool]:
        """The nodes from the root towards `address`, and whether they reach it."""
        if (node := self._root()) is None:
            return [], False
        trail = [node]
        for key in address.key:
            self._expect(node, dict, "an object")
            matches = [child for child in node.children if child.key == key]
            if not matches:
                return trail, False
            if len(matches) > 1:
                raise Unreadable(f"has the key '{key}' twice; keep one", self._line(matches[1].head))
            trail.append(node := matches[0])
        if address.member is None:
            return trail, True
        self._expect(node, list, "an array")
        members = [child for child in node.children if _is_member(child.value, address.member)]
        return trail + members[:1], bool(members)

    def _expect(self, node: Node, kind: type, name: str) -> None:
        if not isinstance(node.value, kind):
            what = f"'{node.key}'" if node.key else "the top level"
            raise Unreadable(f"{what} must be {name} for skillkit to add to it", self._line(node.start))

    def _append(self, parent: Node, key: str | None, value: Any) -> None:
        label = "" if key is None else f"{json.dumps(key, ensure_ascii=False)}: "
        if not parent.children:
            outer = self._indent_at(parent.start)
            inner = outer + self._indent_unit()
            # What stood between the brackets stays after the new line, so that it can come back.
            added = f"\n{inner}{label}{self._dump(value, inner)}\n{outer}"
            self._splice(parent.start + 1, parent.start + 1, added)
            return
        last = parent.children[-1]
        at = last.end if last.comma is None else last.comma + 1
        if "\n" in self.text[parent.start : parent.children[0].head]:
            indent = self._indent_at(last.head)
            added = f"\n{indent}{label}{self._dump(value, indent)}"
            if comment := _LINE_COMMENT.match(self.text, at):
                at = comment.end()
        else:
            added = f" {label}{json.dumps(value, ensure_ascii=False)}"
        self._splice(at, at, added if last.comma is None else f"{added},")
        if last.comma is None:
            self._splice(last.end, last.end, ",")

    def _cut(self, parent: Node, child: Node) -> None:
        start, end = child.head, child.end
        if child.comma is not None:
            self._splice(child.comma, child.comma + 1)
        elif len(parent.children) == 1 and (closing := _NEW_LINE.match(self.text, end)):
            end = min(closing.end(), self.text.index("\n", end) + 1 + len(self._indent_at(parent.start)))
        margin = self.text[:start].rstrip(" \t")
        if margin.endswith("\n"):
            joined = margin.removesuffix("\n").removesuffix("\r")
            # A line comment above would swallow whatever moves up behind it.
            is_safe = "//" not in joined.rpartition("\n")[2] or self._parses(joined + self.text[end:], child)
            start = len(joined) if is_safe else start
        elif self.text[start - 1] == " ":
            start -= 1
        self._splice(start, end)
        if child.comma is None and len(parent.children) > 1 and (comma := parent.children[-2].comma):
            self._splice(comma, comma + 1)

    def _parses(self, text: str, without: Node) -> bool:
        """Whether `text` holds all that the present text holds, but for one node."""
        try:
            return _size(parse(text)) == _size(self._parsed[1]) - _size(without)
        except Unreadable:
            return False

    def _dump(self, value: Any, indent: str) -> str:
        return json.dumps(value, indent=self._indent_unit(), ensure_ascii=False).replace("\n", f"\n{indent}")

    def _indent_at(self, offset: int) -> str:
        line = self.text[self.text.rfind("\n", 0, offset) + 1 : offset]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _indent_unit(self) -> str:
        root = self._root()
        return (self._indent_at(root.children[0].head) if root and root.children else "") or "  "


def _size(node: Node | None) -> int:
    return 0 if node is None else 1 + sum(map(_size, node.children))


def _is_member(value: Any, member: str) -> bool:
    """A string must equal `member`, as one name may be part of another. Other values need only contain it."""
    return value == member if isinstance(value, str) else json.dumps(member)[1:-1] in json.dumps(value)
