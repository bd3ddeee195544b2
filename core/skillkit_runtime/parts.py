"""A tool's result in the form of Google's API, which several harnesses hand to their hooks."""

from __future__ import annotations

import re


def text_of(content: object) -> str:
    """The text of a string, a part or a list of them. An image has none."""
    if isinstance(content, list):
        return "\n".join(filter(None, map(text_of, content)))
    if isinstance(content, dict):
        return text_of(content.get("text"))
    return content if isinstance(content, str) else ""


def exit_code_in(output: str) -> int | None:
    """From the last such line of a shell tool's result, since the command's own output comes before it."""
    codes = re.findall(r"(?m)^Exit Code: (\d+)", output)
    return int(codes[-1]) if codes else None
