"""Keys that are indented too far, so that the key before them would swallow them."""

import re

from skillkit._base.errors import Unreadable
from skillkit._model.keys import Key, find_key

BLOCK_SCALAR = re.compile(r"[|>][+\-\d]{0,2}(?:\s+#.*)?")
_FIELD = re.compile(r" *(?P<key>[A-Za-z_][\w-]*) *:(?: +|$|(?<=[a-z]:)(?!/))(?P<value>.*)")
_CLOSERS = {'"': '"', "'": "'", "[": "]", "{": "}"}


def depth(line: str) -> int:
    return len(line) - len(line.lstrip())


def is_content(line: str) -> bool:
    return bool(line.strip()) and not line.lstrip().startswith("#")


def with_keys_aligned(lines: list[str]) -> list[str]:
    """Move each key that cannot be part of the value before it to the margin."""
    if not _has_indented_key(lines):
        return lines
    margin = _margin(lines)
    present = _top_level_keys(lines)
    aligned = []
    above: list[str] = []  # the lines of the field so far
    for line in lines:
        if is_content(line):
            key = _known_key(line)
            if depth(line) > margin and key and key not in present and _is_stray(line, above):
                line = " " * margin + line.lstrip()
                present.add(key)
            if depth(line) == margin and not line.lstrip().startswith(("- ", "]", "}")):
                above = []
            above.append(line)
        aligned.append(line)
    return aligned


def refuse_swallowed_keys(lines: list[str], first_line: int) -> None:
    """A restricting key at the end of a text may be part of that text. To guess so would lift the limit."""
    if not _has_indented_key(lines):
        return
    margin = _margin(lines)
    present = _top_level_keys(lines)
    parent: Key | None = None
    suspects: dict[int, Key] = {}  # by the index of the line
    for at, line in enumerate([*lines, " " * margin + "end:"]):
        if not is_content(line) or line.lstrip().startswith("- "):
            continue
        key = _known_key(line)
        if depth(line) <= margin:
            if suspects and parent:
                first = min(suspects)
                message = f"`{suspects[first].name}` is indented, which makes it a part of `{parent.name}`"
                raise Unreadable(f"{message}; line it up with the other keys", first_line + first)
            parent = key
        elif not key or _is_prose(line):
            suspects.clear()
        elif key.restricts and key not in present and parent and parent.value in ("text", "globs"):
            suspects[at] = key


def _has_indented_key(lines: list[str]) -> bool:
    return any(line.startswith(" ") and _known_key(line) for line in lines)


def _is_stray(line: str, above: list[str]) -> bool:
    parent = _FIELD.fullmatch(above[0]) if above else None
    if not parent:
        return not above
    value = parent["value"]
    if value[:1] in _CLOSERS:  # inside quotes or brackets, anything may stand
        return above[-1].endswith(_CLOSERS[value[0]]) and (len(above) > 1 or len(value) > 1)
    if len(above) > 1:
        is_after_list = not value and above[1].lstrip().startswith("- ")
        return depth(line) < depth(above[1]) or (is_after_list and not _holds_mappings(parent["key"]))
    if BLOCK_SCALAR.fullmatch(value) or value.startswith("&"):
        return False
    if value and not value.startswith("#"):
        return depth(line) == depth(above[0]) + 1 or not _is_prose(line)
    return not _holds_mappings(parent["key"]) and not _is_prose(line)


def _holds_mappings(name: str) -> bool:
    key = find_key(name)
    return not key or key.value == "other"


def _is_prose(line: str) -> bool:
    """Such as `tools: it knows them all`, where a sentence happens to wrap."""
    value = re.sub(r"\([^()]*\)| #.*", "", line.partition(":")[2])
    return bool(re.search(r"\b[a-z]+ [a-z]+ [a-z]|[a-z]\.$", value))


def _known_key(line: str) -> Key | None:
    field = _FIELD.fullmatch(line)
    return find_key(field["key"]) if field else None


def _top_level_keys(lines: list[str]) -> set[Key | None]:
    margin = _margin(lines)
    return {_known_key(line) for line in lines if depth(line) == margin}


def _margin(lines: list[str]) -> int:
    return min((depth(line) for line in lines if is_content(line)), default=0)
