"""Argument placeholders. A corpus writes `$ARGUMENTS`, `$1` for the first argument, and `\\$1` for text."""

import re
from collections.abc import Callable, Iterator

SHELL_EXPANSION = re.compile(r"(?<![^\s(])!`([^`]+)`")
_DOLLAR = re.compile(
    r"\\(?P<escaped>\$(?:ARGUMENTS|\d+))"
    r"|(?P<everything>\$ARGUMENTS)"
    r"|\$(?P<position>[1-9])(?!\d|[.,]\d)"  # $100 and $4.50 are prices
    r"|(?P<literal>\$(?:\d+|@|\{(?=\d+:-|@:|ARGUMENTS:)))"
)
_INPUT = re.compile(r"\$\{input:([^:}$\n]+)(?::[^}\n]{0,300}+)?\}")
_INDEXED = re.compile(r"\$ARGUMENTS\[([0-8])\]")


def normalise(body: str) -> str:
    """Rewrite the spellings that mean the same wherever they are found."""
    inputs = list(dict.fromkeys(_INPUT.findall(body)))
    if len(inputs) <= 9:
        body = _INPUT.sub(lambda m: f"${inputs.index(m[1]) + 1}" if inputs[1:] else "$ARGUMENTS", body)
    return _INDEXED.sub(lambda m: f"${int(m[1]) + 1}", body)


def expansions_inside_words(body: str) -> tuple[str, ...]:
    """The commands that a harness finds beyond `SHELL_EXPANSION`, if it needs no space before the `!`."""
    usual = SHELL_EXPANSION.findall(body)
    return tuple(command for command in re.findall(r"!`([^`]+)`", body) if command not in usual)


def braced_expansions(body: str) -> Iterator[str]:
    """The command of each `!{command}`, which ends at the brace that balances its first."""
    depth = start = 0
    for brace in re.finditer(r"!?\{|\}", body):
        if depth:
            depth += -1 if brace[0] == "}" else 1
            if not depth:
                yield body[start : brace.start()]
        elif brace[0] == "!{":
            depth, start = 1, brace.end()


def has_placeholder(body: str) -> bool:
    return any(match["everything"] or match["position"] for match in _DOLLAR.finditer(body))


def spell(
    body: str, everything: str, position: Callable[[int], str], literal: Callable[[str], str], shell: bool
) -> str:
    def respell(match: re.Match[str]) -> str:
        if match["everything"]:
            return everything
        if match["position"]:
            return position(int(match["position"]))
        return literal(match["escaped"] or match["literal"])

    if not shell:
        body = SHELL_EXPANSION.sub(r"(run `\1` and use its output here)", body)
    return _DOLLAR.sub(respell, body)
