"""Parsing SYSTEM.md and APPEND_SYSTEM.md."""

import re

SECTIONS = ("role", "tools", "guidelines", "skills", "boundaries", "output")
_OUR_COMMENT = re.compile(r"<!--\s*skillkit:.*?-->\s*", re.DOTALL)
_HEADING = re.compile(
    r"^ *(?P<fence>`{3,}|~{3,})(?s:.*?)^ *(?P=fence)"  # a line of code is no heading
    r"|^ {0,3}(?P<hashes>#{1,6})[ \t\xa0]+(?P<title>.*)"
    r"|^(?P<underlined>\w.*)\n(?P<rule>=+|-{2,})[ \t]*$",
    re.MULTILINE,
)


def without_comments(text: str) -> str:
    return _OUR_COMMENT.sub("", text).strip()


def sections(text: str) -> dict[str, str]:
    """The text under each of the six headings that is there, with its subsections."""
    headings = [match for match in _HEADING.finditer(text) if not match["fence"]]
    found: dict[str, str] = {}
    for number, heading in enumerate(headings):
        peers = (later for later in headings[number + 1 :] if _level(later) <= _level(heading))
        body = text[heading.end() : next((peer.start() for peer in peers), len(text))].strip()
        words = re.findall(r"[a-z]+", (heading["title"] or heading["underlined"] or "").lower())
        for name in set(SECTIONS).intersection(words):
            found[name] = f"{found.get(name, '')}\n{body}".strip()
    return found


def lists_tool(section: str, tool: str) -> bool:
    """Whether a tool is named as code, or first on a line. The word "read" in a sentence is no entry."""
    name = re.escape(tool)
    return bool(re.search(rf"`{name}[`(]|^[\W\d]*{name}(?![\w-])", section, re.MULTILINE))


def _level(heading: re.Match[str]) -> int:
    if heading["hashes"]:
        return len(heading["hashes"])
    return 1 if "=" in heading["rule"] else 2
