"""The named values in a dotenv, JSON, YAML, TOML, INI or key file.

A file's name says little about its format, so the text decides. All but JSON and keys are read line by
line. Where a line can be understood in two ways, both values count.
"""

from __future__ import annotations

import json
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_KEY_CHARACTERS = "_.-/:@ "
_QUOTED = r'"((?:[^"\\]|\\.)*)"|\'((?:[^\']|\'\')*)\''
_BLOCK_STARTS = ("|", "|-", "|+", ">", ">-", ">+", '"""', "'''")


def named_values(text: str, file_name: str) -> Iterator[tuple[str, str]]:
    """A value without a key of its own is named after the key above it, or else after the file."""
    if text.lstrip().startswith(("{", "[")):
        try:
            return _in_json(json.loads(text), file_name)
        except ValueError:
            pass
    return _in_lines(text, file_name)


def _in_json(value: object, name: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, member in value.items():
            yield from _in_json(member, key)
    elif isinstance(value, list):
        for member in value:
            yield from _in_json(member, name)
    else:
        yield name, value if isinstance(value, str) else json.dumps(value)


def _in_lines(text: str, file_name: str) -> Iterator[tuple[str, str]]:
    name, closing = file_name, ""
    for raw in text.split("\n"):
        line = raw.strip()
        if closing:  # inside a key, or a quoted value of several lines
            yield name, line.removesuffix(closing)
            closing = "" if closing in line else closing
        elif line.startswith("-----BEGIN"):
            closing = "-----END"
        elif pair := _pair(line.lstrip("#; ")):  # An old value is often kept in a comment.
            key, value = pair
            if not line.startswith(("#", ";")):
                name, closing = key, _open_quote(value)
            elif " " in key or " " in value.strip("\"'"):
                continue  # prose
            yield from ((key, reading) for reading in _readings(value))
        elif line and line[0] not in "#;" and not (line[0] == "[" and line[-1] == "]" and "," not in line):
            yield from ((name, reading) for reading in _readings(line.removeprefix("- ")))
            # As in .netrc and .pgpass.
            yield from (("password", word) for word in _passwords(line))


def _pair(line: str) -> tuple[str, str] | None:
    line = line.removeprefix("- ").removeprefix("export ").removeprefix("$env:")
    ends = [place for place in (line.find("="), f"{line} ".find(": ")) if place > 0]
    if not ends:
        return None
    key, value = line[: min(ends)].strip().strip("\"'"), line[min(ends) + 1 :].strip()
    # A long word that ends in `=` is more likely base64 than a key without a value.
    is_padding = line[min(ends)] == "=" and not value.strip("=") and len(key) > 15 and not key.isupper()
    if is_padding or "://" in key or not all(c.isalnum() or c in _KEY_CHARACTERS for c in key):
        return None
    return key.rpartition(":")[2] or key, value


def _open_quote(value: str) -> str:
    """The quote that a later line closes."""
    quote = value[:3] if value[:3] in _BLOCK_STARTS and len(value) >= 3 else value[:1]
    return quote if quote[:1] in ("'", '"') and quote not in value[len(quote) :] else ""


def _readings(value: str) -> Iterator[str]:
    if value in _BLOCK_STARTS:
        return
    if value[:1] not in ("'", '"', "`", "[", "{", "!", "&"):
        yield value.partition(" #")[0].partition(" ;")[0].rstrip(", \t")
        if "#" in value:  # Some readers end the value there, even without a space.
            yield value.partition("#")[0].strip()
        return
    inner = value[1:-1]
    if value[0] == value[-1] and value[0] not in inner and "\\" not in inner:
        yield inner
        return
    quoted = list(re.finditer(_QUOTED, value))
    for match in quoted:
        if match[1] is None:
            yield from (match[2], match[2].replace("''", "'"))
        elif not value[match.end() :].lstrip().startswith((":", "=")):
            yield from (match[1], _unescaped(match[1]))
    if not any(match[1] or match[2] for match in quoted):
        yield value.strip("\"'`")
        if value[0] in "[{!&":  # YAML's lists and tables on one line, and its tags and anchors
            yield from (
                word for word in re.split(r"[\s,\[\]{}]+", value) if word[-1:] != ":" and word[:1] not in "!&"
            )


def _unescaped(text: str) -> str:
    try:
        return str(json.loads(f'"{text}"', strict=False))
    except ValueError:
        return re.sub(r"\\(.)", lambda match: {"n": "\n", "t": "\t"}.get(match[1], match[1]), text)


def _passwords(line: str) -> list[str]:
    words = line.split()
    after_keyword = [word for before, word in zip(words, words[1:]) if before == "password"]
    return after_keyword or ([line.split(":", 4)[4]] if line.count(":") >= 4 else [])
