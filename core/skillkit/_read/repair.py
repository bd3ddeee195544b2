"""Turns frontmatter that is not quite YAML into the YAML that was meant, keeping its line numbers."""

import json
import re
from collections.abc import Iterator

from skillkit._model.keys import GLOB_KEYS, TEXT_KEYS
from skillkit._read.globs import split_outside_brackets

_GLOB_KEY_ENDINGS = tuple(key.lower() for key in GLOB_KEYS)  # `hint-paths` ends in one too
_FIELD = re.compile(r"(?P<indent> *)(?P<key>[A-Za-z_][\w./-]*) *:(?:[ \t]+|$|(?<=[a-z]:)(?!/))(?P<value>.*)")
_LIST_ITEM = re.compile(r"( *- +)(.*)")
_QUOTED = re.compile(r"""(?:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*')(?:\s+#.*)?""", re.DOTALL)
_BLOCK_SCALAR = re.compile(r"[|>][+\-\d]{0,2}(?:\s+#.*)?")


def repair(lines: list[str]) -> list[str]:
    lines = [re.sub(r"^\t+", lambda tabs: "  " * len(tabs[0]), line).rstrip() for line in lines]
    anchors = set(re.findall(r"(?:: +|- +)&(\w+)(?: |$)", "\n".join(lines), re.MULTILINE))
    return list(_repair(lines, anchors, top=True))


def _repair(lines: list[str], anchors: set[str], *, top: bool) -> Iterator[str]:
    at = 0
    while at < len(lines):
        field = _FIELD.fullmatch(lines[at])
        end = _end_of(lines, at, len(field["indent"])) if field else at + 1
        if field:
            head = f"{field['indent']}{field['key']}:"
            yield from _field(head, field["key"].lower(), field["value"], lines[at + 1 : end], anchors, top)
        else:
            yield lines[at]
        at = end


def _end_of(lines: list[str], start: int, indent: int) -> int:
    for at in range(start + 1, len(lines)):
        content = lines[at].lstrip()
        depth = len(lines[at]) - len(content)
        if content and depth <= indent and not (depth == indent and content.startswith(("- ", "]", "#"))):
            return at
    return len(lines)


def _field(head: str, key: str, value: str, rest: list[str], anchors: set[str], top: bool) -> list[str]:
    whole = " ".join(filter(None, (value, *(line.strip() for line in rest if not _is_comment(line)))))
    is_reference = whole.startswith("*") and whole[1:] in anchors
    is_anchor = whole.startswith("&") and whole[1:].partition(" ")[0] in anchors
    if not whole or is_reference or is_anchor or _BLOCK_SCALAR.fullmatch(value) or _QUOTED.fullmatch(whole):
        return [f"{head} {value}".rstrip(), *rest]
    is_list = not value and whole.startswith("- ")
    if key.endswith(_GLOB_KEY_ENDINGS):
        if is_list:
            return [head, *map(_quote_item, rest)]
        lines = (re.sub(r"(^|\s)#\s.*", "", line) for line in (value, *rest))
        text = " ".join(lines).strip()
        is_flow = text.startswith("[") and text.endswith("]")
        globs = split_outside_brackets(text[1:-1] if is_flow else text)
        return [f"{head} {_quote(globs if is_flow or top else text)}", *[""] * len(rest)]
    is_text = (top and key in TEXT_KEYS and not is_list) or value.startswith(("*", "@", "`"))
    if is_text and not (whole[0] in "\"'" and whole[0] not in whole[1:]):  # an unclosed quote is ambiguous
        return [f"{head} {_quote(whole)}", *[""] * len(rest)]
    if top and not value:  # a nested mapping
        return [head, *_repair(rest, anchors, top=False)]
    return [f"{head} {value}".rstrip(), *rest]


def _is_comment(line: str) -> bool:
    return line.lstrip().startswith("#")


def _quote_item(line: str) -> str:
    item = _LIST_ITEM.fullmatch(line)
    if not item or _QUOTED.fullmatch(item[2]):
        return line
    return item[1] + _quote(re.sub(r"\s#\s.*", "", item[2]).rstrip())


def _quote(value: str | list[str]) -> str:
    return json.dumps(value, ensure_ascii=False)
