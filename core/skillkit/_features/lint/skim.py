"""What a few searches tell about a Markdown text. Parsing is slow, and most texts give no reason for it.

A skim may only show that a check has nothing to find. Every finding comes from the `Outline`.
"""

import re
from functools import cached_property

from skillkit._features.lint.outline import slug

# Each pattern starts with a literal, since a search for `^` is many times as slow.
_CLOSED_FENCE = re.compile(
    r"\n(?P<indent> {0,3}|(?P<quoted>> ))(?P<marker>`{3,5})[^`|\n]*\n"
    # Lines that stay in its list or quotation and are no fence, and blank ones.
    r"(?>(?:(?P=indent)(?![ \t]*(?P=marker)`*+[^`\n]*\n).*\n|(?(quoted)>| *)\n)*)"
    r"(?P=indent)(?P=marker) *(?=\n)"
)
_FENCE_OR_HTML = re.compile(r"\n[-+*>0-9.) \t]*+(?:```|~~~|<(?!!--.*-->))")
_PLAIN_HEADING = re.compile(r"\n#{1,6} ((?:[^\n\[<&\\_|#`]|`[^\s`|]+`)++)(?=\n)")
_LINK = re.compile(r"\](?:[(:] *(?=https?:)|\((?P<target>[\w./#-]+)\)|(?P<other>[(:]))")
_HTML_LINK = re.compile(r"<(?i:a|img)\s")


class Skim:
    def __init__(self, text: str) -> None:
        text = f"\n{text}\n"
        without_code = _CLOSED_FENCE.sub("\n", text) if "```" in text else text
        self.is_plain = not _FENCE_OR_HTML.search(without_code)
        """Whether each code block is known to be closed, and no block of HTML changes what a line means."""
        self.prose = without_code if self.is_plain else text
        """All that is outside code blocks, and perhaps more."""

    @cached_property
    def anchors(self) -> set[str]:
        """Some of those that the text has."""
        headings = _PLAIN_HEADING.findall(self.prose) if self.is_plain else ()
        return {slug(heading.strip()) for heading in headings}

    @cached_property
    def link_targets(self) -> set[str] | None:
        """Those of all links but URLs, and perhaps more. None if it takes a parser to read one."""
        links = list(_LINK.finditer(self.prose))
        if any(link["other"] for link in links) or _HTML_LINK.search(self.prose):
            return None
        return {link["target"] for link in links if link["target"]}
