"""A tool's result in the form of Google's API, which several harnesses hand to their hooks."""

from __future__ import annotations


def text_of(content: object) -> str:
    """The text of a string, a part or a list of them. An image has none."""
    if isinstance(content, list):
        return "\n".join(filter(None, map(text_of, content)))
    if isinstance(content, dict):
        return text_of(content.get("text"))
    return content if isinstance(content, str) else ""
