"""Globs, from every spelling to one: relative to the project, braces expanded, `*.py` as `**/*.py`."""

import re
from collections.abc import Iterable
from typing import Any

from skillkit._base.errors import Unreadable
from skillkit._read import limits

ANY_FILE = "**/?*"
"""Matches every file, in a spelling that no harness takes for "always"."""
_MATCH_ALL = {"**", "**/*", "**/**", "**/*.*"}
_CLOSERS = {"{": "}", "[": "]", "(": ")"}


def split_outside_brackets(text: str, separators: str = ",", brackets: str = "{[") -> list[str]:
    closers = [_CLOSERS[bracket] for bracket in brackets]
    parts, depth, quote = [""], 0, ""
    for character in text:
        if quote:
            quote = "" if character == quote else quote
        elif character in "\"'" and not parts[-1].strip():
            quote = character
        elif character in brackets:
            depth += 1
        elif character in closers:
            depth -= 1
        if character in separators and depth <= 0 and not quote:
            parts.append("")
        else:
            parts[-1] += character
    return [part for part in (part.strip().strip("\"'") for part in parts) if part]


def parse_globs(value: object, separators: str = ",\n") -> tuple[str, ...]:
    """Read a string, a comma list, or a list of either."""
    if value is None:
        return ()
    entries: Any = value if isinstance(value, list | tuple) else [value]
    if not all(isinstance(entry, str) for entry in entries):
        raise Unreadable("globs must be a string or a list of strings", code="bad-glob")
    spelt = (glob for entry in entries for glob in split_outside_brackets(entry, separators))
    globs = tuple(dict.fromkeys(_anchor(plain) for glob in spelt for plain in _expand(glob) if plain))
    if len(globs) > limits.BRACE_EXPANSIONS * 4:
        raise Unreadable(
            f"has more than {limits.BRACE_EXPANSIONS * 4} globs, which is the limit", code="bad-glob"
        )
    if globs and all(glob.startswith("!") for glob in globs):
        return ("**", *globs)
    return globs


def matches_everything(globs: Iterable[str]) -> bool:
    globs = tuple(globs)
    return not _MATCH_ALL.isdisjoint(globs) and not any(glob.startswith("!") for glob in globs)


def under(folder: str, globs: tuple[str, ...]) -> tuple[str, ...]:
    """The globs of a nested corpus, as the project's root sees them."""
    prefix = re.sub(r"[*?[{!]", r"[\g<0>]", folder).replace("[!]", r"\!")
    return tuple(f"{_negation(glob)}{prefix}/{glob.lstrip('!/')}" for glob in globs or ("**",))


def _negation(glob: str) -> str:
    return "!" if glob.startswith("!") else ""


def _expand(glob: str) -> list[str]:
    if len(glob) > limits.GLOB_CHARACTERS:
        raise Unreadable(
            f"a glob is longer than {limits.GLOB_CHARACTERS} characters, which is the limit", code="bad-glob"
        )
    if "{" not in glob:
        return [glob]
    import bracex

    try:
        tight = re.sub(r"\s*,\s*", ",", glob)
        return bracex.expand(tight, keep_escapes=True, limit=limits.BRACE_EXPANSIONS)
    except (bracex.ExpansionLimitException, RecursionError):
        raise Unreadable(
            f"the braces in '{glob[:60]}' expand to more than {limits.BRACE_EXPANSIONS} globs, the limit",
            code="bad-glob",
        ) from None


def _anchor(glob: str) -> str:
    negation, glob = _negation(glob), glob.removeprefix("!")
    glob = re.sub(r"\\(?=[\w*])", "/", glob)  # typed on Windows
    is_rooted, path = glob.startswith(("/", "./")), glob.removeprefix("./").lstrip("/")
    if path.endswith("/") or not path:
        path += "**"
    if "/" not in path and path != "**":
        path = f"/{path}" if is_rooted else f"**/{path}"
    return negation + path
