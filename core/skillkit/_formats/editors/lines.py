"""Marked blocks in files with one pattern to a line and `#` comments, such as .gitattributes."""

from typing import Any

from skillkit._formats.editors.base import Address
from skillkit._formats.editors.blocks import BlockEditor


def sorted_lines(text: str) -> str:
    """A block's lines are a set, so that git's union merge of two blocks is no edit."""
    return "\n".join(sorted({line.strip() for line in text.splitlines()} - {""}))


class LineEditor(BlockEditor):
    marker = "# skillkit:{}"

    def copies(self, address: Address) -> list[Any]:
        return [sorted_lines(text) for text in super().copies(address)]

    def to_record(self, value: Any) -> Any:
        """The lines that the lock's hash covers.

        Not those for generated paths, which start with `/.`: each new item adds one, so any two branches
        would differ.
        """
        return [line for line in value.splitlines() if not line.startswith("/.")]
