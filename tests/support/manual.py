"""The examples in the README and the docs, for the tests that run them."""

import re
import shlex

from support import ROOT, cli

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
_STEP = re.compile(r"(?:Save this as `([^`]+)`:\n\n)?" + FENCE.pattern, FENCE.flags)


def examples(page, language):
    (path,) = (path for path in PAGES if path.stem == page)
    return [code for kind, code in FENCE.findall(path.read_text("utf-8")) if kind == language]


def walkthrough(page):
    """For each `$ ` line in a `console` block: the files to save first, the command, and the output shown."""
    files = {}
    for path, language, code in _STEP.findall((ROOT / "docs" / f"{page}.md").read_text("utf-8")):
        if path:
            files[path] = code
        elif language == "console":
            for step in re.split(r"(?m)^\$ ", code)[1:]:
                command, _, shown = step.partition("\n")
                yield files, command, shown
                files = {}


def command_lines(script):
    """The arguments of each `skillkit` line."""
    lines = (shlex.split(line, comments=True) for line in script.splitlines())
    return [words[1:] for words in lines if words[:1] == ["skillkit"]]


def follow(script, folder):
    return [cli("-C", folder, *arguments) for arguments in command_lines(script)]
