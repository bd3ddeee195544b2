"""Parsing TOML and JSON, with errors that name the line and the cause."""

import json
import re
import tomllib
from typing import Any

from skillkit._base.errors import SkillkitError, Unreadable
from skillkit._base.text import line_at

_INVISIBLE = {"\xa0": "a no-break space", "\r": "a line break that is CR alone"}
_JSON_CAUSES = {
    r",\s*[\]}]": "it has a trailing comma",
    r"//|/\*|#": "it has a comment",
    r"['\u2018\u201c]": 'text needs straight double quotes (")',
    r"<{7}": "it has a merge conflict",
}
# The time that tomllib takes grows with the square of a key's parts.
_KEY_PARTS = 200
_LONG_KEY = rf"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){{{_KEY_PARTS}}}"""


def parse_toml(text: str) -> dict[str, Any]:
    if text.count(".") >= _KEY_PARTS and (key := re.search(_LONG_KEY, text)):
        raise Unreadable(f"has a key of over {_KEY_PARTS} parts", text.count("\n", 0, key.start()) + 1)
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"at line (\d+), column (\d+)", str(error))  # attributes only from Python 3.14
        line, column = map(int, place.groups()) if place else (0, 0)
        found = text.split("\n")[line - 1][column - 1 : column] if place else ""
        hint = f"; there is {_INVISIBLE[found]}" if found in _INVISIBLE else ""
        raise Unreadable(f"is not valid TOML: {error}{hint}", line) from None
    except ValueError:  # Python's limit on the digits of an integer
        raise Unreadable("has a number that is too long") from None
    except RecursionError:
        raise Unreadable("is nested too deeply") from None


def parse_json(text: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise Unreadable(*_json_mistake(error)) from None
    except ValueError:  # Python's limit on the digits of an integer
        raise Unreadable("has a number that is too long") from None
    except RecursionError:
        raise Unreadable("is nested too deeply") from None


def _json_mistake(error: json.JSONDecodeError) -> tuple[str, int]:
    """The message and the line. Python says what it expected, which hides the usual causes."""
    text, at = error.doc, error.pos
    before = text[:at].rstrip()
    if not text.strip():
        return "is not valid JSON: it is empty", 0
    if text.startswith(("]", "}"), at) and before.endswith(","):  # From Python 3.13, `at` is the comma.
        at = len(before) - 1
    causes = (cause for start, cause in _JSON_CAUSES.items() if re.compile(start).match(text, at))
    cause = error.msg.removesuffix(" at")
    lacks_a_value = before.endswith(":") and text.startswith(",", at)
    if not lacks_a_value:
        cause = next(causes, cause)
    return f"is not valid JSON: {cause}", line_at(text, at)


def read_toml(text: str, path: str) -> dict[str, Any]:
    """Parse the text of the file `path`. A mistake raises a `SkillkitError` that names the file."""
    try:
        return parse_toml(text)
    except Unreadable as error:
        raise SkillkitError(error.at(path)) from None
