"""Marked blocks in files with one pattern to a line and `#` comments, such as .gitattributes."""

from typing import Any

from skillkit._formats.editors.base import Address
from skillkit._formats.editors.blocks import BlockEditor


def in_order(text: str) -> str:
    """A block's lines are a set, so that git's union merge of two blocks is no edit."""
    return "\n".join(sorted({line.strip() for line in text.splitlines()} - {""}))


class LineEditor(BlockEditor):
    marker = "# skillkit:{}"

    def copies(self, address: Address) -> list[Any]:
        return [in_order(text) for text in super().copies(address)]

    def to_record(self, value: Any) -> Any:
        """Not the lines for generated paths. Each new item adds one, so any two branches would differ."""
        return [line for line in value.splitlines() if not line.startswith("/.")]
