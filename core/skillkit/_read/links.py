"""Finding the relative links in Markdown."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

_LINK = re.compile(
    r"^[ \t>]*(?P<fence>`{3,}|~{3,})[^`\n]*\n.*?(?:^[ \t>]*(?P=fence)|\Z)"  # code is left as it is
    r"|`(?P<code>\.\./[^`\s#]+)`"  # but for a path alone
    r"|(?P<ticks>`{1,3})[^`\n]+(?P=ticks)"
    r"|(?:\]\( *|^ {0,3}\[[^\]\n]{1,200}\]: *)(?:<(?P<wrapped>[^<>#\n]+)|(?P<plain>[^\s()#<]+))",
    re.MULTILINE | re.DOTALL,
)
_OPENING = re.compile(r"\][(:] *(?!https?:|#)|`\.\./")
_LONGEST_PATH = 4096


class RelativeLink(NamedTuple):
    start: int
    end: int
    form: str
    """`plain`, `wrapped` in angle brackets, or a path in `code`."""
    target: str

    def path_from(self, folder: str) -> str:
        return os.path.normpath(os.path.join(folder, self.target))


def relative_links(text: str) -> Iterator[RelativeLink]:
    # Telling links from code is slow, so it is not done past the last that might be one.
    last = max((opening.start() for opening in _OPENING.finditer(text)), default=-1)
    for match in _LINK.finditer(text) if last >= 0 else ():
        if match.start() > last:
            return
        for form in ("plain", "wrapped", "code"):
            target = unquote(match[form] or "")
            if target and len(target) <= _LONGEST_PATH and not re.search(r"^[/$]|[:\0]", target):
                yield RelativeLink(*match.span(form), form, target)
