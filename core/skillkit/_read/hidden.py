"""Characters that a model reads but a reviewer cannot see."""

import re
import unicodedata

from skillkit._base.errors import Unreadable

_DIRECTIONS = "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
_HIDDEN = re.compile(f"[{_DIRECTIONS}\U000e0000-\U000e007f]")
_TAG_LEAD = b"\xf3"  # every tag character starts with it in UTF-8
# The flags of England, Scotland and Wales are spelt with tag characters.
_FLAGS = [
    "\U0001f3f4" + "".join(chr(0xE0000 + ord(letter)) for letter in region) + "\U000e007f"
    for region in ("gbeng", "gbsct", "gbwls")
]


def refuse_hidden(text: str, *, line: int = 0) -> None:
    if text.isascii() or not _may_hide(text):
        return
    for flag in _FLAGS:
        text = text.replace(flag, "")
    if found := _HIDDEN.search(text):
        name = unicodedata.name(found[0], "a tag character").lower()
        raise Unreadable(
            f"holds the hidden character U+{ord(found[0]):04X} ({name}), which can disguise text; remove it",
            line or text.count("\n", 0, found.start()) + 1,
        )


def _may_hide(text: str) -> bool:
    """Several times faster than `_HIDDEN`, which matters since every file passes here."""
    return any(mark in text for mark in _DIRECTIONS) or _TAG_LEAD in text.encode(errors="surrogatepass")
