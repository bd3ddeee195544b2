"""Templates: `{{name}}`, and `{{#name}}...{{/name}}` for text that is kept when the value is not empty."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from skillkit._base.errors import Problem, SkillkitError
from skillkit._read.limits import ITEM_BYTES, MB

_NAME = r"[A-Za-z_][\w.-]*"
_MARKER = re.compile(
    rf"^[ \t]*\{{\{{ *(?P<line_sign>[#/]) *(?P<line_name>{_NAME}) *\}}\}}[ \t]*(?:\r?\n|\Z)"
    rf"|\{{\{{ *(?P<sign>[#/]?) *(?P<name>{_NAME}) *\}}\}}",
    re.MULTILINE,
)


class _Section(NamedTuple):
    name: str
    line: int
    is_kept: bool


def tokens(text: str) -> list[str]:
    """The variables that `text` uses, each once, in order."""
    markers = _MARKER.finditer(text) if "{{" in text else ()
    return list(dict.fromkeys(marker["line_name"] or marker["name"] for marker in markers))


def render_text(text: str, values: Mapping[str, object]) -> str:
    """Fill a template. A token with no value and a value that no token uses are both errors."""
    rendered, mistakes = fill(text, values)
    problems = [replace(mistake, path="template") for mistake in mistakes]
    used = set(tokens(text))
    problems += (Problem(f"no token uses the value '{name}'") for name in values if name not in used)
    if problems:
        raise SkillkitError(*problems)
    return rendered


def fill(text: str, values: Mapping[str, object]) -> tuple[str, list[Problem]]:
    """The filled text, and its mistakes. Values are never expanded again."""
    output: list[str] = []
    mistakes: dict[str, Problem] = {}
    sections: list[_Section] = []
    at, line, room = 0, 1, ITEM_BYTES
    for marker in _MARKER.finditer(text):
        sign, name = marker["line_sign"] or marker["sign"], marker["line_name"] or marker["name"]
        is_kept = not sections or sections[-1].is_kept
        line += text.count("\n", at, marker.start())
        value = values.get(name, "")
        if name not in values:
            mistakes.setdefault(
                name, Problem(f"{{{{{name}}}}} has no value; set it in [variables]", line=line)
            )
        if is_kept:
            output += [text[at : marker.start()], "" if sign else _spell(value)]
            if (room := room - len(output[-1])) < 0:
                return text, [Problem(f"its values add over {ITEM_BYTES // MB} MB, the limit", line=line)]
        if sign == "#":
            keeps_text = is_kept and value is not False and bool(_spell(value).strip())
            sections.append(_Section(name, line, keeps_text))
        elif sign == "/" and sections and sections[-1].name == name:
            sections.pop()
        elif sign == "/":
            mistakes.setdefault("/", Problem(f"{{{{/{name}}}}} closes no open section", line=line))
        at = marker.end()
        line += marker[0].count("\n")
    unclosed = (Problem(f"{{{{#{name}}}}} is never closed", line=line) for name, line, _ in sections[:1])
    return "".join(output) + text[at:], [*mistakes.values(), *unclosed]


def _spell(value: object) -> str:
    if value is None:
        return ""
    return str(value).lower() if isinstance(value, bool) else str(value)
