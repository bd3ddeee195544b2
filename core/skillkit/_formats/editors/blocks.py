"""Marked blocks in Markdown."""

import re
from collections.abc import Callable
from typing import Any

from skillkit._base.errors import Unreadable
from skillkit._formats.editors.base import MISSING, Address, Editor, KeyPath


def escape_markers(text: str) -> str:
    """Keep text that quotes our markers from being read as markers."""
    return text.replace("<!-- skillkit:", "<!--skillkit:")


class BlockEditor(Editor):
    marker = "<!-- skillkit:{} -->"

    def get(self, address: Address) -> Any:
        return next(iter(self.copies(address)), MISSING)

    def copies(self, address: Address) -> list[Any]:
        markers = self._markers(address)
        pairs = zip(markers[::2], markers[1::2], strict=True)
        # Formatters put blank lines around comments, which is no edit.
        return [self.text[begin.end() : end.start()].replace("\r\n", "\n").strip() for begin, end in pairs]

    def put(self, address: Address, value: Any) -> list[KeyPath]:
        if markers := self._markers(address):
            self._splice(markers[0].end(), markers[1].start(), f"{value}\n")
        else:
            begin, end = (self.marker.format(f"{word} {address}") for word in ("begin", "end"))
            block = f"{begin}\n{value}\n{end}\n"
            self._splice(len(self.text), len(self.text), f"\n{block}" if self.text else block)
        return []

    def remove(self, address: Address) -> None:
        while self._markers(address):
            self._remove_last_copy(address)

    def unmark(self, address: Address, change: Callable[[str], str]) -> None:
        """Leave the block's text, after `change`, as part of the user's."""
        while markers := self._markers(address):
            self._splice(markers[0].start(), markers[1].end(), f"{change(self.get(address))}\n")

    def _remove_last_copy(self, address: Address) -> None:
        begin, end = self._markers(address)[-2:]
        before, after = self.text[: begin.start()], self.text[end.end() :]
        trimmed = before.removesuffix(self.newline)
        would_join_lines = after.partition("\n")[0].strip("\r") and trimmed and not trimmed.endswith("\n")
        self.text = (before if would_join_lines else trimmed) + after

    def _markers(self, address: Address) -> list[re.Match[str]]:
        marker = self.marker.format(f"(begin|end) {re.escape(str(address))}")
        found = list(re.finditer(rf"^{marker}[ \t]*(?:\r?\n|\Z)", self.text, re.MULTILINE))
        if [match[1] for match in found] != ["begin", "end"] * (len(found) // 2):
            raise Unreadable(
                f"the block '{address}' needs one begin marker and then one end marker; "
                "mend them, or delete the block",
                self._line(found[-1].start()),
            )
        return found
