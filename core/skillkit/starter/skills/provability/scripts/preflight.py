#!/usr/bin/env python3
"""Check a draft's markers, its definitions, and its quotations from local files.

It runs no command and fetches nothing. Exit 0: passed. 1: problems. 2: the draft cannot be read.
With --gate it is a hook, which checks the drafts that a turn has changed.
"""

from __future__ import annotations

import argparse
import json
import re
import sys
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

FENCE = re.compile(r"^[ \t>]*(`{3,}|~{3,})[^`\n]*\n.*?(?:^[ \t>]*\1|\Z)", re.MULTILINE | re.DOTALL)
CODE_SPAN = re.compile(r"(`+)(.+?)\1")
HEADING = re.compile(r"^ {0,3}(?:#+ *|\*\*)definitions[ \t:*#]*$", re.MULTILINE | re.IGNORECASE)
MARKERS = re.compile(r"(?<!\\)\[ *(A?\d+(?: *, *A?\d+)*) *\](?!\()", re.IGNORECASE)
DEFINITION = re.compile(r"\s*(?:[-*+]\s+)?\[ *(A?\d+) *\]:?\s*(?:(\w+)\s*:)?(.*)", re.IGNORECASE)
SOURCE = re.compile(r"""`(?P<place>[^`]+)`[^"“]*["“](?P<quote>.+)["”][^"”]*""")
OUR_DEFINITION = re.compile(r"(?im)^\W*\[ *A?\d+ *\]:?\s*(?:source|computation|assumption)\s*:")
OMISSION = re.compile(r"\[\.\.\.\]")
PLAIN_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")


@dataclass
class Definition:
    line: int
    marker: str
    kind: str
    text: str

    @property
    def is_remote(self) -> bool:
        return self.kind == "source" and bool(re.match(r"`[a-z]+://", self.text))


def check(draft: str, folder: Path) -> tuple[list[tuple[int, str]], list[Definition]]:
    """The problems, each with its line, and the definitions."""
    text = FENCE.sub(lambda fence: "\n" * fence[0].count("\n"), draft)
    headings = list(HEADING.finditer(text))
    if not headings:
        return [(text.rstrip().count("\n") + 1, "the draft does not close with `## Definitions`")], []
    body, block = text[: headings[-1].start()], text[headings[-1].end() :]
    definitions, problems = read_definitions(block, body.count("\n") + 1)
    cited = citations(body)
    defined = set()
    for definition in definitions:
        causes = list(mistakes(definition, folder))
        if definition.marker in defined:
            causes.append("is defined twice")
        elif definition.marker not in cited:
            causes.append("is defined, but no claim cites it")
        defined.add(definition.marker)
        problems += [(definition.line, f"[{definition.marker}] {cause}") for cause in causes]
    problems += [
        (line, f"[{marker}] has no definition") for marker, line in cited.items() if marker not in defined
    ]
    if not cited and not definitions:
        problems.append((1, "no claim has a marker"))
    return sorted(problems), definitions


def citations(body: str) -> dict[str, int]:
    """The first line of each marker."""
    cited: dict[str, int] = {}
    for number, line in enumerate(body.split("\n"), 1):
        for group in MARKERS.findall(CODE_SPAN.sub("", line)):
            for marker in group.split(","):
                cited.setdefault(marker.strip().upper(), number)
    return cited


def read_definitions(block: str, first_line: int) -> tuple[list[Definition], list[tuple[int, str]]]:
    definitions: list[Definition] = []
    is_open = False
    for number, line in enumerate(block.split("\n"), first_line):
        start = DEFINITION.match(line)
        if start:
            definitions.append(
                Definition(number, start[1].upper(), (start[2] or "").lower(), start[3].strip())
            )
        elif line.strip() and is_open and not re.match(r"#|[-*+] ", line):
            definitions[-1].text = f"{definitions[-1].text} {line.strip()}".strip()
        elif line.strip():
            return definitions, [(number, "is no definition, and the definitions must close the draft")]
        is_open = bool(line.strip())
    return definitions, []


def mistakes(definition: Definition, folder: Path) -> Iterator[str]:
    kinds = ("assumption",) if definition.marker.startswith("A") else ("source", "computation")
    if definition.kind not in kinds:
        yield f"must start with {' or '.join(f'`{kind}:`' for kind in kinds)}"
    elif definition.kind == "assumption" and not definition.text:
        yield "does not say what is assumed"
    elif definition.kind == "computation" and not re.match(r"(`+).+?\1\s+gave\s+\S", definition.text):
        yield "must read: `the command` gave the result"
    elif definition.kind == "source":
        source = SOURCE.fullmatch(definition.text)
        if not source or not OMISSION.sub("", plain(source["quote"])).strip():
            yield 'must read: `path or URL` "the exact words"'
        elif not definition.is_remote:
            yield from misquotations(source["place"].strip(), source["quote"], folder)


def misquotations(place: str, quote: str, folder: Path) -> Iterator[str]:
    """Check a quote against its file, found from the working folder or the draft's."""
    names = (place, re.sub(r"(?::\d+(?:-\d+)?|#[^/]*)$", "", place))  # without `:12` or `#part`
    paths = [base / name for name in names for base in (Path(), folder) if (base / name).is_file()]
    if not paths:
        yield f"cites {place}, which is no file"
        return
    try:
        rest = plain(paths[0].read_text(encoding="utf-8-sig"))
    except (OSError, UnicodeDecodeError) as error:
        yield f"cites {place}, which cannot be read as UTF-8 text: {error}"
        return
    for part in filter(None, map(str.strip, OMISSION.split(plain(quote)))):
        # Whole words only, so that "5 GB" is not found in "35 GB" or in "3.5 GB".
        before = r"(?<![0-9A-Za-z])(?<!\d[.,](?=\d))" if re.match(r"[0-9A-Za-z]", part) else ""
        after = r"(?![0-9A-Za-z]|(?<=\d)[.,]\d)" if re.match(r"[0-9A-Za-z]", part[-1]) else ""
        found = re.search(before + re.escape(part) + after, rest)
        if not found:
            yield f'quotes "{part}", which is not in {place}'
            return
        rest = rest[found.end() :]


def plain(text: str) -> str:
    """`text` with its white space and quotation marks normalised, for comparing."""
    return " ".join(unicodedata.normalize("NFC", text).translate(PLAIN_QUOTES).replace("…", "...").split())


def gate(mode: str, drafts_folder: Path) -> int:
    """A draft is a file in `drafts_folder`, or one with a definitions block in our form."""
    lines = []
    for path in filter(Path.is_file, map(Path, json.loads(sys.stdin.buffer.read())["changed"])):
        text = path.read_text(encoding="utf-8-sig", errors="replace")
        if drafts_folder in path.parents or OUR_DEFINITION.search(FENCE.sub("", text)):
            lines += [f"{path.as_posix()}:{line}: {problem}" for line, problem in check(text, path.parent)[0]]
    if not lines:
        return 0
    report = "\n".join(["These claims are not backed as the skill `provability` asks:", *lines]).encode()
    is_warning = mode.strip().lower() == "warn"
    (sys.stdout if is_warning else sys.stderr).buffer.write(report)
    return 0 if is_warning else 2


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("draft", type=Path, help="a Markdown file; with --gate, the folder of the drafts")
    parser.add_argument("--gate", metavar="warn|refuse", help="run as a hook")
    options = parser.parse_args()
    path = options.draft
    if options.gate is not None:
        return gate(options.gate, path)
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        draft = path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        print(f"{path}: cannot be read as UTF-8 text: {error}", file=sys.stderr)
        return 2
    problems, definitions = check(draft, path.parent)
    for line, problem in problems:
        print(f"{path}:{line}: {problem}")
    remote = [definition for definition in definitions if definition.is_remote]
    for definition in remote:
        print(
            f"{path}:{definition.line}: note: [{definition.marker}] is no local file, so it was not checked"
        )
    if not problems:
        quotations = sum(definition.kind == "source" for definition in definitions) - len(remote)
        print(f"Passed. Definitions: {len(definitions)}. Quotations found in their sources: {quotations}.")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
