"""The paths that a text names outside its links: in a sentence, in backticks or in a command."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from skillkit._base.paths import SCRIPT_SUFFIXES
from skillkit._features.lint.outline import Outline, Span, sentences

_SHELLS = ("", "sh", "bash", "shell", "zsh", "console", "terminal", "powershell", "pwsh", "!")
_PATH = re.compile(
    r"(?<![\w./\\$@~*:{}<>%-])"
    r"""(?:(?:\$\{?(?P<variable>[A-Z_]+)\}?|\{(?P<base>baseDir)\})"?/|(?P<dot>\./))?"""
    r"(?P<path>(?:[\w.-]++/)*+[\w.-]*\w)"
    r"(?![\w/\\*{<$\[-]|\.[\w*{<$])"
)
_LINK = re.compile(r"\[[^\[\]]*\](?:\([^()]*\)|\[[^\[\]]*\])")
_INTERPRETER = re.compile(
    r"(?<![\w./-])"
    r"(?:python[\d.]*|uv run|bash|sh|zsh|source|node|tsx|ts-node|(?:bun|deno)(?: run)?|ruby|perl|pwsh)"
    r"""(?: +-[\w-]+)* +["']?$"""
)
_START_OF_A_COMMAND = re.compile(r"""(?:^\s*(?:\$ )?|&& |\$\()["']?$""")
_RUN = re.compile(r"(?i)\b(?:run|execute|call|invoke):?\s+$")
_CHANGE_OF_FOLDER = re.compile(r"(?<![\w-])(?:cd|pushd) (?!\S*(?i:skill|basedir))")
_CONTEXT = 60


@dataclass(frozen=True)
class NamedPath:
    path: str
    variable: str
    """The name of the variable that the path starts from, if it does."""


@dataclass(frozen=True)
class Mention(NamedPath):
    line: int
    before: str
    """The sentence or the command, up to the path."""
    after: str
    is_in_block: bool
    is_run: bool
    is_run_directly: bool
    """With no interpreter before it, so that the system must be able to start it."""


def possible_paths(markdown: str) -> set[NamedPath]:
    """Every path in the text, be it in a link or in code."""
    lines = " ".join(line for line in markdown.split("\n") if "/" in line)
    # The mark of a quotation, or a link, may touch a path.
    words = {word for word in lines.replace(">", " ").replace("[", " ").split() if "/" in word}
    matches = _PATH.finditer(" ".join(words))
    return {NamedPath(match["path"], _variable(match)) for match in matches if "/" in match[0]}


def may_be_a_program(path: str) -> bool:
    return "." not in path.rpartition("/")[2] or path.endswith(SCRIPT_SUFFIXES)


def mentions_in(outline: Outline) -> Iterator[Mention]:
    for paragraph in outline.paragraphs:
        if "/" in paragraph.text:
            text = _LINK.sub(lambda link: "\n" * link[0].count("\n"), paragraph.text)
            for sentence in sentences(Span(text, paragraph.line)):
                yield from _mentions(sentence, is_in_block=False)
    for fence in outline.fences:
        if fence.language in _SHELLS:
            yield from mentions_in_commands(Span(fence.text, fence.line + 1))


def mentions_in_commands(commands: Span) -> Iterator[Mention]:
    is_continued = has_moved = False
    for line, text in enumerate(commands.text.split("\n"), commands.line):
        has_moved = has_moved or bool(_CHANGE_OF_FOLDER.search(text))
        if not (is_continued or text.lstrip().startswith("#")):
            mentions = _mentions(Span(text, line), is_in_block=True)
            yield from (mention for mention in mentions if mention.variable or not has_moved)
        is_continued = text.endswith("\\")


def _mentions(span: Span, *, is_in_block: bool) -> Iterator[Mention]:
    for match in _PATH.finditer(span.text) if "/" in span.text else ():
        if "/" not in match[0]:
            continue
        before, after = span.text[: match.start()], span.text[match.end() :]
        is_direct = _is_run_directly(match, before, after, is_in_block=is_in_block)
        is_run = is_direct or bool(_INTERPRETER.search(before[-_CONTEXT:]))
        line = span.line_at(match.start())
        yield Mention(match["path"], _variable(match), line, before, after, is_in_block, is_run, is_direct)


def _variable(match: re.Match[str]) -> str:
    return match["variable"] or match["base"] or ""


def _is_run_directly(match: re.Match[str], before: str, after: str, *, is_in_block: bool) -> bool:
    """A bare `scripts/fill.py` only names the script, and a model puts `python` before it."""
    if not may_be_a_program(match["path"]):
        return False
    is_spelt_as_a_command = match[0] != match["path"]
    has_arguments = bool(re.match(r"""["']? (?:--?\w|[\w<"'$./\[])""", after))
    if is_in_block:
        is_alone = not after.strip() and match["path"].endswith(".sh")
        return bool(_START_OF_A_COMMAND.search(before)) and (
            is_spelt_as_a_command or has_arguments or is_alone
        )
    if not before.endswith("`"):
        return False
    is_to_be_run = before.endswith("!`") or bool(_RUN.search(before[-_CONTEXT:-1]))
    if is_spelt_as_a_command or match["path"].endswith(".sh"):
        return has_arguments or is_to_be_run
    return has_arguments and is_to_be_run
