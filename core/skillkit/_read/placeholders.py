"""From a harness's placeholders to the corpus's, telling them from code and prices that look the same."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

_POSITION = re.compile(r"(?<!\\)\$(\d)(?!\w|[.,]\d)")
_LOOK_ALIKE = re.compile(r"(?<!\\)\$([1-9])(?!\d|[.,]\d)")
"""What the corpus would take for a position, such as the start of `$5k`."""
_SHELL_FORM = re.compile(r"\$\{(?:(?P<position>[1-9])|@|ARGUMENTS):[^}\n]{0,300}+\}")
_BRACED_COMMAND = re.compile(r"(?<![^\s(])!\{((?:[^{}`]|\{[^{}`]*+\})++)\}")
_PROGRAM = re.compile(
    r"\b(?:[gmn]?awk|perl|sed|ruby|(?:ba|z)?sh +-c)\b[^'`\n|]{0,200}+(?<!\w)'[^'`]{0,2000}+'"
    r"|^[ \t]*+(?:function +[\w-]++(?: *\(\))?|[\w-]++ *\(\)) *\{"
    r"(?:[^\n]{0,500}\}$|[^\n]*+(?:\n(?![ \t]*+\})[^\n]*+){0,40}+\n[ \t]*+\})"
    r"|^#!/[^`]{0,5000}+",
    re.MULTILINE,
)
"""Code that has a `$1` of its own: a quoted program, a shell function or a whole script."""
_CODE = re.compile(r"^[ \t]*+(```|~~~)(?s:.*?)(?:^[ \t]*+\1|\Z)|`[^`\n]++`", re.MULTILINE)
_PRICE = re.compile(
    r"(?<!\\)\$\d(?=/(?:mo|month|year|yr|day|hour|user|seat)\b| (?:each|per|million|billion)\b)"
)


@dataclass(frozen=True)
class Placeholders:
    """How a harness spells a command's arguments."""

    first: int | None
    """The number of the first one. None if it has no positions."""
    may_count_from_one: bool = False
    """Published plugins count both ways, and only a `$0` tells."""
    has_names: bool = False
    """`arguments: [who]` defines `$who`."""
    has_shell_forms: bool = False
    """`$@`, `${1:-default}` and `${@:2}`."""
    has_braces: bool = False
    """`{{args}}` and `!{command}`."""


@dataclass
class Body:
    """A command's text with the corpus's placeholders."""

    text: str
    doubts: list[str] = field(default_factory=list)


def in_own_format(text: str) -> Body:
    """`$1` is the first argument wherever it stands."""
    programs = _offsets(_PROGRAM, text)
    found = dict.fromkeys(match[0] for match in _LOOK_ALIKE.finditer(text) if match.start() in programs)
    return Body(
        text, [f"`{mark}` in a script is taken for an argument; as code it is `\\{mark}`" for mark in found]
    )


def from_dialect(
    text: str, spelling: Placeholders, *, has_hint: bool = False, names: Sequence[str] = ()
) -> Body:
    """`has_hint` says that the frontmatter announces arguments."""
    positions, doubts = _positions(text, spelling, announced=has_hint or bool(names))
    first = spelling.first or 0
    if spelling.first == 0 and positions and 0 not in positions.values():
        first = 1 if spelling.may_count_from_one else 0
        meaning = "first" if first else "second"
        doubts.append(
            f"it has no `$0`, from which its harness counts; `$1` is read as the {meaning} argument"
        )

    def respell(match: re.Match[str]) -> str:
        if match.start() in positions and 0 <= positions[match.start()] - first < 9:
            return f"${positions[match.start()] - first + 1}"
        return f"\\{match[0]}" if _LOOK_ALIKE.match(text, match.start()) else match[0]

    body = Body(re.sub(r"\$\d", respell, text), doubts)
    if spelling.has_names:
        for number, name in enumerate(names[:9], 1):
            body.text = re.sub(rf"(?<!\\)\${re.escape(name)}\b", f"${number}", body.text)
    if spelling.has_shell_forms:
        for form in dict.fromkeys(match[0] for match in _SHELL_FORM.finditer(body.text)):
            doubts.append(f"other harnesses get `{form}` without its default or range")
        body.text = _SHELL_FORM.sub(lambda match: f"${match['position'] or 'ARGUMENTS'}", body.text)
        body.text = body.text.replace("$@", "$ARGUMENTS")
    if spelling.has_braces:
        body.text = body.text.replace("$ARGUMENTS", "\\$ARGUMENTS").replace("{{args}}", "$ARGUMENTS")
        body.text = _BRACED_COMMAND.sub(r"!`\1`", body.text)
    return body


def _positions(text: str, spelling: Placeholders, *, announced: bool) -> tuple[dict[int, int], list[str]]:
    """The number of each placeholder by its offset, and what is in doubt."""
    marks = list(_POSITION.finditer(text))
    if not marks:
        return {}, []
    programs, code, prices = (_offsets(pattern, text) for pattern in (_PROGRAM, _CODE, _PRICE))
    in_prose = [mark for mark in marks if not any(mark.start() in kind for kind in (programs, code, prices))]
    if spelling.first is None:
        return {}, list(_doubts(in_prose, "stays text, since its format has no such placeholder"))
    # A harness that counts from 0 leaves a `$1` as it is when it has no argument for it.
    takes_arguments = announced or bool(in_prose) or spelling.first == 1
    positions, in_code, in_price = {}, [], []
    for mark in marks:
        if mark.start() in prices:
            in_price.append(mark)
        elif mark.start() in programs or not takes_arguments:
            in_code.append(mark)
        else:
            positions[mark.start()] = int(mark[1])
    doubts = [
        *_doubts(in_code, "is taken for code, not for an argument"),
        *_doubts(in_price, "is taken for a price, not for an argument"),
    ]
    return positions, doubts


def _doubts(marks: list[re.Match[str]], verdict: str) -> Iterator[str]:
    return (f"`{mark}` {verdict}" for mark in dict.fromkeys(match[0] for match in marks))


def _offsets(pattern: re.Pattern[str], text: str) -> set[int]:
    """Of each dollar sign inside a match."""
    found: set[int] = set()
    for match in pattern.finditer(text) if "$" in text else ():
        found.update(match.start() + sign.start() for sign in re.finditer(r"\$", match[0]))
    return found
