"""Single entries in JSON and JSONC."""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from itertools import groupby
from typing import Any

from skillkit._base.errors import Unreadable
from skillkit._formats.editors.base import MISSING, Address, Editor, KeyPath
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

    def put(self, address: Address, value: Any) -> list[KeyPath]:
        made: list[KeyPath] = []
        if self._root() is None:
            self.text = "{}" + self.text
            made.append(())
        trail, found = self._follow(address)
        if found:
            self._replace({trail[-1]: value})
            return made
        missing = address.key[len(trail) - 1 :]
        if address.member is not None and missing:
            value = [value]
        for key in reversed(missing[1:]):
            value = {key: value}
        self._append(trail[-1], [(missing[0] if missing else None, value)])
        deepest = len(address.container)
        return made + [address.key[:depth] for depth in range(len(trail), deepest + 1)]

    def _put_together(self, values: Mapping[Address, Any]) -> list[KeyPath]:
        present, new = {}, []
        for address, value in values.items():
            trail, found = self._follow(address)
            if found:
                present[trail[-1]] = value
            else:
                new.append(address)
        self._replace(present)
        made = []
        for container, (first, *others) in groupby(new, lambda address: address.container):
            made += self.put(first, values[first])  # which makes the container for the others
            if others:
                trail, _ = self._follow(Address(container))
                keys = [address.key[-1] if address.member is None else None for address in others]
                self._append(trail[-1], list(zip(keys, map(values.get, others), strict=True)))
        return made

    def remove(self, address: Address) -> None:
        self.remove_all([address])

    def remove_all(self, addresses: Collection[Address]) -> None:
        trails = {trail[-1]: trail[:-1] for trail, found in map(self._follow, addresses) if found}
        # From the end, so that the offsets of the nodes that are still to go stay true.
        for node in sorted(trails, key=lambda node: node.head, reverse=True):
            if trails.keys().isdisjoint(trails[node]):  # or it goes with a node around it
                self._cut(trails[node][-1], node)

    def copies(self, address: Address) -> list[Any]:
        return [node.value for _, node in self._copies(address)]

    def _remove_last_copy(self, address: Address) -> None:
        self._cut(*self._copies(address)[-1])

    def _copies(self, address: Address) -> list[tuple[Node, Node]]:
        """Each node at `address`, after its parent."""
        trail, found = self._follow(Address(address.container))
        if not found:
            return []
        parent = trail[-1]
        if address.member is None:
            return [(parent, child) for child in self._with_key(parent, address.key[-1])]
        return [(parent, child) for child in self._members(parent, address.member)]

    def prune(self, container: KeyPath) -> bool:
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
            matches = self._with_key(node, key)
            if not matches:
                return trail, False
            if len(matches) > 1:
                raise Unreadable(f"has the key '{key}' twice; keep one", self._line(matches[1].head))
            trail.append(node := matches[0])
        if address.member is None:
            return trail, True
        members = self._members(node, address.member)
        return trail + members[:1], bool(members)

    def _with_key(self, node: Node, key: str) -> list[Node]:
        self._expect(node, dict, "an object")
        return node.by_name.get(key, [])

    def _members(self, node: Node, member: str) -> list[Node]:
        """A string must equal `member`, as one name may be part of another. Others need only hold it."""
        self._expect(node, list, "an array")
        escaped = json.dumps(member)[1:-1]
        holding = [child for child in node.by_name.get(None, []) if escaped in json.dumps(child.value)]
        return sorted(node.by_name.get(member, []) + holding, key=lambda child: child.start)

    def _expect(self, node: Node, kind: type, name: str) -> None:
        if not isinstance(node.value, kind):
            what = f"'{node.key}'" if node.key else "the top level"
            raise Unreadable(f"{what} must be {name} for skillkit to add to it", self._line(node.start))

    def _replace(self, values: Mapping[Node, Any]) -> None:
        texts = {node: self._dump(value, self._indent_at(node.head)) for node, value in values.items()}
        for node in sorted(texts, key=lambda node: node.start, reverse=True):
            self._splice(node.start, node.end, texts[node])

    def _append(self, parent: Node, children: Sequence[tuple[str | None, Any]]) -> None:
        """Each child is a key and a value. In an array, the key is None."""

        def lines(indent: str) -> str:
            return ",".join(f"\n{indent}{_label(key)}{self._dump(value, indent)}" for key, value in children)

        if not parent.children:
            outer = self._indent_at(parent.start)
            # What stood between the brackets stays after the new line, so that it can come back.
            added = f"{lines(outer + self._indent_unit())}\n{outer}"
            self._splice(parent.start + 1, parent.start + 1, added)
            return
        last = parent.children[-1]
        at = last.end if last.comma is None else last.comma + 1
        if "\n" in self.text[parent.start : parent.children[0].head]:
            added = lines(self._indent_at(last.head))
            if comment := _LINE_COMMENT.match(self.text, at):
                at = comment.end()
        else:
            added = ",".join(
                f" {_label(key)}{json.dumps(value, ensure_ascii=False)}" for key, value in children
            )
        self._splice(at, at, added if last.comma is None else f"{added},")
        if last.comma is None:
            self._splice(last.end, last.end, ",")

    def _cut(self, parent: Node, child: Node) -> None:
        """Afterwards the tree is still true of all that came before `child`."""
        start, end = child.head, child.end
        if child.comma is not None:
            self._splice(child.comma, child.comma + 1)
        elif len(parent.children) == 1 and (closing := _NEW_LINE.match(self.text, end)):
            end = min(closing.end(), self.text.index("\n", end) + 1 + len(self._indent_at(parent.start)))
        margin = self.text[:start].rstrip(" \t")
        if margin.endswith("\n"):
            joined = margin.removesuffix("\n").removesuffix("\r")
            # A line comment above would swallow whatever moves up behind it.
            rest = self.text[end:]
            if "//" not in joined.rpartition("\n")[2] or _size(joined + rest) == _size(margin + rest):
                start = len(joined)
        elif self.text[start - 1] == " ":
            start -= 1
        self._splice(start, end)
        parent.children.remove(child)
        if child.comma is None and parent.children and (comma := parent.children[-1].comma):
            self._splice(comma, comma + 1)
            parent.children[-1].comma = None
        self._parsed = ("", None)

    def _dump(self, value: Any, indent: str) -> str:
        return json.dumps(value, indent=self._indent_unit(), ensure_ascii=False).replace("\n", f"\n{indent}")

    def _indent_at(self, offset: int) -> str:
        line = self.text[self.text.rfind("\n", 0, offset) + 1 : offset]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _indent_unit(self) -> str:
        root = self._root()
        return (self._indent_at(root.children[0].head) if root and root.children else "") or "  "


def _label(key: str | None) -> str:
    return "" if key is None else f"{json.dumps(key, ensure_ascii=False)}: "


def _size(text: str) -> int:
    """The number of values in a text, or 0 if it is not valid."""
    try:
        nodes = [root] if (root := parse(text)) else []
    except Unreadable:
        return 0
    for node in nodes:
        nodes += node.children
    return len(nodes)
