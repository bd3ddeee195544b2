"""Draws docs/demo.svg from what the commands really print. Usage: python tools/demo_picture.py"""

import os
import runpy
import shlex
import subprocess
import sys
import tempfile
import textwrap
from html import escape
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"
COMMANDS = (
    "show acme/agent-kit --search documents",
    "install acme/agent-kit@v1.0.0 --only pdf,xlsx,reviewer --harnesses claude,codex",
    "outdated",
)
_COLUMNS, _CELL_WIDTH, _LINE_HEIGHT, _MARGIN = 104, 8, 18, 16


def session() -> list[str]:
    """Each command and its output, in an empty project."""
    lines = []
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(scratch, "shop")
        project.mkdir()
        variables = runpy.run_path(str(DOCS / "example_source.py"))["build"](Path(scratch, "agent-kit"))
        env = {**os.environ, **variables, "HOME": scratch, "XDG_CACHE_HOME": scratch}
        for command in COMMANDS:
            arguments = [sys.executable, "-m", "skillkit", *shlex.split(command)]
            done = subprocess.run(arguments, cwd=project, env=env, capture_output=True, text=True, check=True)
            lines += [f"$ skillkit {command}", *done.stdout.splitlines(), ""]
    return [row for line in lines[:-1] for row in textwrap.wrap(line, _COLUMNS) or [""]]


def picture(lines: list[str]) -> str:
    width, height = _COLUMNS * _CELL_WIDTH + 2 * _MARGIN, len(lines) * _LINE_HEIGHT + 2 * _MARGIN
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-size="13"',
        ' font-family="ui-monospace, Menlo, Consolas, monospace">',
        f'<rect width="{width}" height="{height}" rx="8" fill="#1e2227"/>',
    ]
    for number, line in enumerate(lines, 1):
        place = f'x="{_MARGIN}" y="{_MARGIN + number * _LINE_HEIGHT - 5}"'
        colour = "#8cc8ff" if line.startswith("$") else "#d7dae0"
        parts.append(f'<text {place} fill="{colour}" xml:space="preserve">{escape(line)}</text>')
    return "\n".join([*parts, "</svg>", ""])


if __name__ == "__main__":
    (DOCS / "demo.svg").write_text(picture(session()), encoding="utf-8")
