"""Marked blocks in Markdown."""

import re
from typing import Any

from skillkit._base.errors import Unreadable
from skillkit._formats.editors.base import MISSING, Address, Editor, Key


def defuse(text: str) -> str:
    """Keep text that quotes our markers from being read as markers."""
    return text.replace("<!-- skillkit:", "<!--skillkit:")


class BlockEditor(Editor):
    marker = "<!-- skillkit:{} -->"

    def get(self, address: Address) -> Any:
        if not (markers := self._markers(address)):
            return MISSING
        # Formatters put blank lines around comments, which is no edit.
        return self.text[markers[0].end() : markers[1].start()].replace("\r\n", "\n").strip()

    def put(self, address: Address, value: Any) -> list[Key]:
        if markers := self._markers(address):
            self._splice(markers[0].end(), markers[1].start(), f"{value}\n")
        else:
            begin, end = (self.marker.format(f"{word} {address}") for word in ("begin", "end"))
            block = f"{begin}\n{value}\n{end}\n"
            self._splice(len(self.text), len(self.text), f"\n{block}" if self.text else block)
        return []

    def remove(self, address: Address) -> None:
        if not (markers := self._markers(address)):
            return
        before, after = self.text[: markers[0].start()], self.text[markers[1].end() :]
        trimmed = before.removesuffix(self.newline)
        would_join_lines = after.partition("\n")[0].strip("\r") and trimmed and not trimmed.endswith("\n")
        self.text = (before if would_join_lines else trimmed) + after

    def _markers(self, address: Address) -> list[re.Match[str]]:
        marker = self.marker.format(f"(begin|end) {re.escape(str(address))}")
        found = list(re.finditer(rf"^{marker}[ \t]*(?:\r?\n|\Z)", self.text, re.MULTILINE))
        if found and [match[1] for match in found] != ["begin", "end"]:
            raise Unreadable(
                f"the block '{address}' needs one begin marker and then one end marker; "
                "mend them, or delete the block",
                self._line(found[-1].start()),
            )
        return found
