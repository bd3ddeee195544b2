"""Corpora to time: a generated one, and any corpus at a multiple of its size."""

import random
import re
import shutil
from collections.abc import Mapping
from pathlib import Path

import skillkit
from skillkit.formats import markdown

_WORDS = "build check module service request test change review record value error order keep name read"


def write(root: Path, files: Mapping[str, str]) -> Path:
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    return root


def generate(root: Path) -> Path:
    """Writes a corpus of 107 items and about a megabyte, the same every time."""
    chance = random.Random(0)

    def prose(lines: int) -> str:
        sentences = (" ".join(chance.choices(_WORDS.split(), k=12)).capitalize() for _ in range(lines))
        return "".join(f"{sentence}.\n" for sentence in sentences)

    def about() -> dict[str, object]:
        return {"description": " ".join(prose(4).split())}

    files = {}
    for n in range(42):
        body = (
            f"{prose(100)}\nSee [the details](references/details.md) and [a rule](../../rules/rule-0.md).\n"
        )
        files[f"skills/skill-{n}/SKILL.md"] = markdown({"name": f"skill-{n}", **about()}, body)
        files[f"skills/skill-{n}/references/details.md"] = prose(60)
    for n in range(35):
        paths = [f"src/area-{n}/**/*.{{py,ts}}"] if n >= 9 else None
        files[f"rules/rule-{n}.md"] = markdown({**about(), "paths": paths}, prose(100))
    for n in range(12):
        fields = {"name": f"agent-{n}", **about(), "tools": ["Read", "Grep", "Bash"]}
        files[f"agents/agent-{n}.md"] = markdown(fields, prose(80))
    for n in range(18):
        files[f"commands/command-{n}.md"] = markdown(about(), f"{prose(15)}\nDo it for $ARGUMENTS.\n")
    return write(root, files)


def servers(number: int, root: Path) -> Path:
    """Writes a corpus of MCP servers, half of them local and half remote."""
    kinds = ('command = "npx"\nargs = ["-y", "server-{}"]', 'url = "https://example.com/{}"')
    tables = (f"[mcp.server-{n}]\n{kinds[n % 2].format(n)}\n" for n in range(number))
    return write(root, {"corpus.toml": "\n".join(tables)})


def multiply(corpus: Path, times: int, root: Path) -> Path:
    """Copies a corpus at `times` its size. An item's copies lie beside it, so their links still work."""
    shutil.copytree(corpus, root, ignore=shutil.ignore_patterns(".git"))
    for item in skillkit.load(root).items:
        for n in range(1, times):
            if item.kind == "skill":
                folder = item.path.parent
                copy = shutil.copytree(folder, folder.with_name(f"x{n}-{folder.name}")) / item.path.name
            else:
                copy = item.path.with_name(f"x{n}-{item.path.name}")
            name = f"name: x{n}-{item.name}".encode()
            copy.write_bytes(re.sub(rb"(?m)^name:.*", name, item.path.read_bytes(), count=1))
    return root
