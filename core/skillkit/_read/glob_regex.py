"""A glob as a regular expression, for the runtime's index.

The index is committed, so this is our own code: a library's output may change with its version.
"""

import re
from itertools import pairwise

_TOKEN = re.compile(
    r"\*+|\?|\[(?P<negated>[!^]?+)(?P<members>\]?+(?:\[:\w+:\]|\\.|[^\]])*+)\]|\\?.", re.DOTALL
)
_MEMBER = re.compile(r"\[:(?P<named>\w+):\]|\\?(?P<low>.)(?:-\\?(?P<high>.))?", re.DOTALL)
_NAMED_CLASSES = {
    "alnum": "a-zA-Z0-9",
    "alpha": "a-zA-Z",
    "ascii": r"\x00-\x7f",
    "blank": r" \t",
    "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": r"!-/:-@\[-`{-~",
    "space": r" \t-\r",
    "upper": "A-Z",
    "word": "a-zA-Z0-9_",
    "xdigit": "0-9a-fA-F",
}


def to_regex(glob: str) -> str:
    """It matches whole normalised paths. `**` crosses folders, and wildcards match a leading dot."""
    segments = [segment for segment in glob.split("/") if segment] or ["**"]
    regex = ""
    for previous, segment in pairwise(["", *segments[:-1]]):
        if segment != "**":
            regex += f"{_TOKEN.sub(_token, segment)}/"
        elif previous != "**":
            regex += "(?:[^/]+/)*"
    last = ".+" if segments[-1] == "**" else _TOKEN.sub(_token, segments[-1])
    return rf"(?s:{regex}{last})\Z"


def _token(token: re.Match[str]) -> str:
    if token[0].startswith("*"):
        return "[^/]*"
    if token[0] == "?":
        return "[^/]"
    if token["members"] is None:
        return re.escape(token[0][-1])
    members = _MEMBER.sub(_member, token["members"])
    if token["negated"]:
        return f"[^/{members}]"
    return f"(?!/)[{members}]" if members else "(?!)"


def _member(member: re.Match[str]) -> str:
    """An unknown class and a range that runs backwards match nothing."""
    if member["named"]:
        return _NAMED_CLASSES.get(member["named"], "")
    low, high = member["low"], member["high"]
    if high is None:
        return re.escape(low)
    return f"{re.escape(low)}-{re.escape(high)}" if low <= high else ""
