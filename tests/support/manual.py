"""The examples in the README and the docs, for the tests that run them."""

import os
import re
import shlex
import subprocess

from support import ROOT, cli

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
_STEP = re.compile(r"(?:Save this as `([^`]+)`:\n\n)?" + FENCE.pattern, FENCE.flags)


def examples(page, language):
    (path,) = (path for path in PAGES if path.stem == page)
    return [code for kind, code in FENCE.findall(path.read_text("utf-8")) if kind == language]


def walk_through(page, project):
    """Each `$ ` line in a `console` block must print what the page shows.

    With SKILLKIT_UPDATE_GOLDEN=1, the page is rewritten to show it.
    """
    path = ROOT / "docs" / f"{page}.md"

    def replay(block):
        saved_as, language, code = block.groups()
        if saved_as:
            project.write({saved_as: code})
        if saved_as or language != "console":
            return block[0]
        steps = (f"$ {line}\n{_output(line, project)}" for line in re.findall(r"(?m)^\$ (.*)", code))
        return f"```console\n{''.join(steps)}```"

    text = _STEP.sub(replay, path.read_text("utf-8"))
    if os.environ.get("SKILLKIT_UPDATE_GOLDEN"):
        path.write_text(text, "utf-8")
    assert text == path.read_text("utf-8")


def _output(command, project):
    program, *arguments = shlex.split(command)
    if program != "skillkit":
        return subprocess.check_output(["sh", "-c", command], cwd=project.root, text=True)
    result = project.run(*arguments, code=None)
    assert result.code == (1 if result.out.startswith("Not up to date") else 0), result.text
    return result.err + result.out


def command_lines(script):
    """The arguments of each `skillkit` line."""
    lines = (shlex.split(line, comments=True) for line in script.splitlines())
    return [words[1:] for words in lines if words[:1] == ["skillkit"]]


def follow(script, folder):
    return [cli("-C", folder, *arguments) for arguments in command_lines(script)]


def table_under(page, heading):
    """The first table in a section: by each row's first cell without its link, the cells by their column."""
    section = (ROOT / f"docs/{page}.md").read_text("utf-8").split(f"\n## {heading}\n")[1]
    lines = re.search(r"(?m)(^\|.*\n)+", section)[0].splitlines()
    header, _, *rows = ([cell.strip() for cell in line[1:-1].split("|")] for line in lines)
    return {
        re.sub(r"\[(.*)\]\(.*\)", r"\1", row[0]): dict(zip(header[1:], row[1:], strict=True)) for row in rows
    }
