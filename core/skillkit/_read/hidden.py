"""Characters that a model reads but a reviewer cannot see."""

import re
import unicodedata

from skillkit._base.errors import Unreadable
from skillkit._base.text import line_at

_HIDDEN = re.compile("[\u202a-\u202e\u2066-\u2069\U000e0000-\U000e007f]")
# The same in UTF-8: the marks of direction, and the first byte of every tag character.
_DIRECTION = re.compile(b"\xe2(?:\x80[\xaa-\xae]|\x81[\xa6-\xa9])")
_TAG_LEAD = b"\xf3"
# The flags of England, Scotland and Wales are spelt with tag characters.
_FLAGS = [
    "\U0001f3f4" + "".join(chr(0xE0000 + ord(letter)) for letter in region) + "\U000e007f"
    for region in ("gbeng", "gbsct", "gbwls")
]


def refuse_hidden(text: str, *, line: int = 0) -> None:
    if text.isascii() or not may_hide(text.encode(errors="surrogatepass")):
        return
    for flag in _FLAGS:
        text = text.replace(flag, "")
    if found := _HIDDEN.search(text):
        name = unicodedata.name(found[0], "a tag character").lower()
        raise Unreadable(
            f"holds the hidden character U+{ord(found[0]):04X} ({name}), which can disguise text; remove it",
            line or line_at(text, found.start()),
        )


def may_hide(data: bytes) -> bool:
    """Several times faster than `_HIDDEN`, which matters since every file passes here."""
    return _TAG_LEAD in data or bool(_DIRECTION.search(data))
