"""A change as a unified diff."""

import difflib

from skillkit._disk.changes import Change
from skillkit._disk.tree import Content


def unified(change: Change) -> str:
    old = f"a/{change.path}" if change.before else "/dev/null"
    new = f"b/{change.path}" if change.after else "/dev/null"
    text = "".join(difflib.unified_diff(_lines(change.before), _lines(change.after), old, new))
    return text or f"--- {old}\n+++ {new}\n(empty, or only the run bit differs)\n"


def _lines(content: Content | None) -> list[str]:
    if content is None:
        return []
    if content.kind != "file" or b"\0" in content.data:
        return [f"({'binary file' if content.kind == 'file' else content.kind} {content.fingerprint})\n"]
    text = content.data.decode(errors="replace").replace("\r\n", "\n")
    return [f"{line}\n" for line in text.removesuffix("\n").split("\n")] if text else []
