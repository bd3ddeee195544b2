"""The markers that git leaves in a file that it could not merge."""

import re

from skillkit._base.text import line_at

_LABEL = r"(?: [^\n]*)?\r?"
_LINES = r"(?:(?!<{7}|\|{7}|={7}\r?$|>{7})[^\n]*\n)*+"
_CONFLICT = re.compile(
    rf"^<{{7}}{_LABEL}\n(?P<ours>{_LINES})"
    rf"(?:\|{{7}}{_LABEL}\n{_LINES})?"  # the common ancestor, in the styles diff3 and zdiff3
    rf"={{7}}\r?\n(?P<theirs>{_LINES})>{{7}}{_LABEL}(?:\n|\Z)",
    re.MULTILINE,
)
UNRESOLVED = "has a merge conflict in what is yours; settle it, and run the command again"


def conflict_line(text: str) -> int:
    """The line of the first conflict, or 0."""
    found = _CONFLICT.search(text)
    return line_at(text, found.start()) if found else 0


def sides(text: str) -> list[str]:
    """The text as each side would have it, ours first. Without a conflict there is only one."""
    if not conflict_line(text):
        return [text]
    return [_CONFLICT.sub(r"\g<ours>", text), _CONFLICT.sub(r"\g<theirs>", text)]
