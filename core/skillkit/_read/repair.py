"""Turns frontmatter that is not quite YAML into the YAML that was meant, keeping its line numbers."""

import json
import re
from collections.abc import Iterator

from skillkit._model.keys import GLOB_KEYS, find_key
from skillkit._read import limits
from skillkit._read.globs import split_outside_brackets
from skillkit._read.indentation import BLOCK_SCALAR, depth, is_content, with_keys_aligned

_GLOB_KEY_ENDINGS = tuple(key.lower() for key in GLOB_KEYS)  # `hint-paths` ends in one too
_FIELD = re.compile(r"(?P<indent> *)(?P<key>[A-Za-z_][\w./-]*) *:(?:[ \t]+|$|(?<=[a-z]:)(?!/))(?P<value>.*)")
_MAPPING = re.compile(r"""(?:[\w./ -]+|"[^"]*"|'[^']*'):(?: |$)""")
_ENTRY = re.compile(r"(?P<dash> *-[ \t]+)(?P<value>.*)")
_QUOTED = re.compile(r"""(?:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*')(?:\s+#.*)?""", re.DOTALL)
_COMMENT = re.compile(r"(?:^|\s)#(?:\s.*|$)")
_INDICATOR = re.compile(r"[*@`%&|>,]|!(?!!)|[?:](?: |$)")
"""What YAML takes for markup at the start of a value."""


def tidy(lines: list[str]) -> list[str]:
    """The lines with spaces for indentation, and the top-level keys in line."""
    return with_keys_aligned([_with_spaces(line.rstrip()) for line in lines])


def _with_spaces(line: str) -> str:
    if "\t" not in line and "\xa0" not in line:
        return line
    line = re.sub(r"^\t+", lambda tabs: "  " * len(tabs[0]), line)
    return re.sub("^[ \xa0]+", lambda gap: " " * len(gap[0]), line)


def repair(lines: list[str]) -> list[str]:
    """`lines` come from `tidy`."""
    anchors = set(re.findall(r"(?:: +|- +)&(\w+)(?: |$)", "\n".join(lines), re.MULTILINE))
    return list(_Repairer(anchors).block(lines, level=0))


class _Repairer:
    def __init__(self, anchors: set[str]) -> None:
        self.anchors = anchors

    def block(self, lines: list[str], level: int, *, holds_names: bool = False) -> Iterator[str]:
        """The fields of a mapping or the entries of a list. With `holds_names`, each entry is plain text."""
        at = 0
        while at < len(lines):
            field, entry = _FIELD.fullmatch(lines[at]), _ENTRY.fullmatch(lines[at])
            if level > limits.YAML_DEPTH or not (field or entry):
                end = at + 1
                yield lines[at]
            elif field:
                end = _end_of(lines, at, goes_on_with=("- ", "]", "#"))
                yield from self._field(field, lines[at + 1 : end], level)
            elif entry:
                end = _end_of(lines, at, goes_on_with=("#",))
                yield from self._entry(entry, lines[at + 1 : end], level, holds_names)
            at = end

    def _field(self, field: re.Match[str], rest: list[str], level: int) -> list[str]:
        head, value = f"{field['indent']}{field['key']}:", field["value"]
        unchanged = [f"{head} {value}".rstrip(), *rest]
        whole = _joined(value, rest)
        if self._is_as_meant(value, whole):
            return unchanged
        key = find_key(field["key"]) if level == 0 else None
        expected = key.value if key else "unknown"
        starts_below = not is_content(value)
        is_list = starts_below and _joined("", rest).startswith("- ")
        if field["key"].lower().endswith(_GLOB_KEY_ENDINGS):
            if is_list:
                return [unchanged[0], *self.block(rest, level + 1, holds_names=True)]
            text = _without_comments(value, rest)
            is_flow = text.startswith("[") and text.endswith("]")
            globs = split_outside_brackets(text[1:-1] if is_flow else text)
            return _quoted(head, globs if is_flow or level == 0 else text, rest)
        if whole[0] in "\"'" and whole[0] not in whole[1:]:
            return unchanged  # an unclosed quote is ambiguous
        if expected == "text" and not is_list:
            return _quoted(head, whole, rest)
        text = _without_comments(value, rest)
        if names := _misread_flow_list(text, self.anchors):
            return _quoted(head, names, rest)
        if starts_below:
            return [unchanged[0], *self.block(rest, level + 1, holds_names=expected in ("names", "text"))]
        # A second colon may be a second key, so it is text only in an unknown key or inside parentheses.
        has_colon = ": " in text and not text.startswith(tuple("[{\"'"))
        is_text = ": " not in re.sub(r"\([^()]*\)", "", text) or (not key and not any(map(is_content, rest)))
        if is_text and (has_colon or _INDICATOR.match(text)):
            return _quoted(head, text, rest)
        return unchanged

    def _entry(self, entry: re.Match[str], rest: list[str], level: int, is_name: bool) -> list[str]:
        dash, value = entry["dash"], entry["value"]
        unchanged = [dash + value, *rest]
        text = _without_comments(value, rest)
        if not text or self._is_as_meant(value, _joined(value, rest)):
            return unchanged
        is_one_line = not any(map(is_content, rest))
        if _MAPPING.match(value) and not (is_name and is_one_line):
            first, *others = self.block([" " * len(dash) + value, *rest], level + 1)
            return [dash + first.lstrip(), *others]
        if text[0] in "\"'" and text[0] not in text[1:]:
            return unchanged
        if _INDICATOR.match(text) or (is_name and is_one_line and _needs_quotes(text)):
            return [dash + json.dumps(text, ensure_ascii=False), *_blanked(rest)]
        return unchanged

    def _is_as_meant(self, value: str, whole: str) -> bool:
        is_reference = whole.startswith("*") and whole[1:] in self.anchors
        is_anchor = re.match(r"&\w+ +[^ #]", whole)
        is_block = BLOCK_SCALAR.fullmatch(value)
        return bool(not whole or is_reference or is_anchor or is_block or _QUOTED.fullmatch(whole))


def _end_of(lines: list[str], start: int, goes_on_with: tuple[str, ...]) -> int:
    """Where the value that starts in a line ends. `goes_on_with` may start a line of it without indent."""
    indent = depth(lines[start])
    for at in range(start + 1, len(lines)):
        line = lines[at]
        goes_on = depth(line) > indent or (depth(line) == indent and line.lstrip().startswith(goes_on_with))
        if is_content(line) and not goes_on:
            return at
    return len(lines)


def _joined(value: str, rest: list[str]) -> str:
    return " ".join(filter(None, (value, *(line.strip() for line in rest if is_content(line)))))


def _without_comments(value: str, rest: list[str]) -> str:
    lines = (value, *filter(is_content, rest))
    return " ".join(_COMMENT.sub("", line).strip() for line in lines).strip()


def _needs_quotes(name: str) -> bool:
    return not re.fullmatch(r"[A-Za-z_][\w ./*()-]*", name) or name.lower() in ("true", "false", "null")


def _misread_flow_list(text: str, anchors: set[str]) -> list[str]:
    """The entries of `[a, @b]`, if YAML would stumble over one of them."""
    if not (text.startswith("[") and text.endswith("]")):
        return []
    bare = re.sub(r"""(?<=[\[,]) *(?:"[^"]*"|'[^']*')""", "", text)
    bare = re.sub(r"\*(\w+)(?= *[,\]])", lambda alias: "" if alias[1] in anchors else alias[0], bare)
    bare = re.sub(r"&\w+ +(?=[^ ,\]])", "", bare)  # an anchor with its value
    is_nested = re.search(r"[\[,] *[\[{]", bare)
    if is_nested or not re.search(r"[\[,] *[*@`%&|>!#]|\([^()]*(?:: |[,\[{])", bare):
        return []
    return split_outside_brackets(text[1:-1], brackets="{[(")


def _quoted(head: str, value: str | list[str], rest: list[str]) -> list[str]:
    return [f"{head} {json.dumps(value, ensure_ascii=False)}", *[""] * len(rest)]


def _blanked(rest: list[str]) -> list[str]:
    return ["" if is_content(line) else line for line in rest]
