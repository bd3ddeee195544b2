"""Which values are worth hiding, and replacing them in a text."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

PLACEHOLDER = "[secret:{}]"
_SHORTEST = 8
_SHORTEST_UNDER_A_TELLING_NAME = 4
_TELLING_NAMES = ("pass", "pwd", "secret", "token", "key", "credential", "auth")
_TRIVIAL = """
    true false null none undefined enabled disabled required optional default development production staging
    testing test local localhost 127.0.0.1 0.0.0.0 debug info warning error verbose password postgres
    postgresql mysql redis sqlite root admin user secret changeme example bearer basic service_account
"""
_TRIVIAL_WORDS = frozenset(_TRIVIAL.split())
_LOCAL_ADDRESS = r"(?:\w+://)?(?:localhost|127\.0\.0\.1|0\.0\.0\.0)(?::\d+)?(?:/[a-z\d/_-]{0,12})?"
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}
_AS_SPACE = {code: " " for code in range(128) if not chr(code).isalnum()}


class Values:
    def __init__(self, named: Iterable[tuple[str, str]]) -> None:
        names: dict[str, str] = {}
        for name, whole in named:
            for value in _parts(whole):
                if _is_worth_hiding(name, value):
                    names.setdefault(value, name[:64])
        self._names = dict(sorted(names.items(), key=lambda pair: -len(pair[0])))  # One may hold another.

    def hide(self, text: str) -> str:
        for value, name in self._names.items():
            # No escaping changes a run of letters and digits, so one search rules most values out.
            anchor = _longest_word(value)
            if anchor not in text:
                continue
            placeholder = PLACEHOLDER.format(name)
            if len(value) >= _SHORTEST:
                text = text.replace(value, placeholder)
            if len(value) < _SHORTEST or (anchor != value and anchor in text):
                text = re.sub(_in_any_encoding(value), placeholder.replace("\\", r"\\"), text)
        return text

    def placeholders_in(self, text: str) -> list[str]:
        placeholders = (PLACEHOLDER.format(name) for name in dict.fromkeys(self._names.values()))
        return [placeholder for placeholder in placeholders if placeholder in text]


def _parts(value: str) -> Iterator[str]:
    """The value, each of its lines, and a password or a token inside it: a program may print any alone."""
    value = value.strip()
    yield value
    if "\n" in value:
        yield from (line.strip() for line in value.split("\n"))
    if "://" in value:
        from urllib.parse import unquote

        for password in re.findall(r"://[^/:@\s]*:(\S+)@|://([^/:@\s]{16,})@", value):
            yield from (*password, *map(unquote, password))
    if "=" in value.rstrip("="):
        yield from re.findall(r"(?i)(?:password|pwd|secret|token|key|sig)=([^&;\s]+)", value)
    scheme, _, token = value.partition(" ")
    if scheme in ("Bearer", "Basic"):
        yield token


def _is_worth_hiding(name: str, value: str) -> bool:
    if value.lower() in _TRIVIAL_WORDS or (value.startswith("-----") and "\n" not in value):
        return False
    if value.startswith("${") and value.endswith("}") and ":" not in value:  # It only names a variable.
        return False
    if ("localhost" in value or ".0.0." in value) and re.fullmatch(_LOCAL_ADDRESS, value):
        return False
    if len(value) >= _SHORTEST:
        return True
    is_telling = any(word in name.lower() for word in _TELLING_NAMES)
    return is_telling and len(value) >= _SHORTEST_UNDER_A_TELLING_NAME and not value.isdigit()


def _longest_word(value: str) -> str:
    words = value.encode("ascii", "replace").decode().translate(_AS_SPACE).split()
    return max(words, key=len, default="")


def _in_any_encoding(value: str) -> str:
    """A pattern for the value as it is, or escaped for JSON, a URL, HTML or a shell, also twice."""
    pattern = "".join(c if c.isascii() and c.isalnum() else _spellings(c) for c in value)
    # A short value would also be found inside harmless words.
    return pattern if len(value) >= _SHORTEST else rf"(?:(?<![^\W_])|(?<=\\[nt])){pattern}(?![^\W_])"


def _spellings(character: str) -> str:
    units = character.encode("utf-16-be", "surrogatepass").hex()
    data = character.encode("utf-8", "surrogatepass")
    spellings = [
        r"\\{0,3}" + re.escape(character),
        "(?i:" + "".join(f"%(?:25)?{byte:02x}" for byte in data) + ")",
        "(?i:" + "".join(rf"\\{{1,2}}u{units[at : at + 4]}" for at in range(0, len(units), 4)) + ")",
    ]
    if letter := {"\n": "n", "\r": "r", "\t": "t"}.get(character):
        spellings.append(rf"\\{{1,2}}{letter}")
    elif character == " ":
        spellings += [r"\+", "%2[Bb]"]
    elif character == "'":
        spellings += [r"'\\''", "&#(?:39|x27);"]
    elif character in _ENTITIES:
        spellings.append(_ENTITIES[character])
    return f"(?:{'|'.join(reversed(spellings))})"
