"""Prints how well living rules are routed: the table of docs/living-rules.md."""

import hashlib
import subprocess
import tempfile
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path

import skillkit
from benchmark.corpora import write
from benchmark.tables import share, table
from skillkit.formats import markdown
from skillkit_runtime.living import views
from skillkit_runtime.living.project import Project

_DATA = Path(__file__).with_name("data")
_RULES = ".skillkit/rules/"


def main() -> None:
    cases = _read("rule-prompts.toml")
    with tempfile.TemporaryDirectory(prefix="skillkit-routing-") as name:
        project = install(Path(name).resolve())
        found = {prompt: routed(project, prompt) for prompt in cases}
    parts = {
        "tuning": [prompt for prompt in cases if not is_held_out(prompt)],
        "held out": [prompt for prompt in cases if is_held_out(prompt)],
    }
    rows = [[f"{len(prompts)} {part}", *_figures(prompts, cases, found)] for part, prompts in parts.items()]
    table(("Prompts", "Recall", "Precision"), rows)


def install(root: Path) -> Project:
    """The tree of rules, in a project that has this repository's file names."""
    listing = subprocess.check_output(["git", "ls-files", "-z"], cwd=_DATA.parents[1], text=True)
    files = {path: "" for path in listing.split("\0") if "/" in path and "/fixtures/" not in path}
    for folder, (summary, *triggers) in _read("rule-tree.toml").items():
        fields = {"kind": "rules", "paths": [f"{folder}/**"], "summary": summary, "triggers": triggers}
        files[f"{_RULES}{folder.lstrip('.')}/rules.md"] = markdown(fields, "A rule.\n")
    write(root, files | {"skillkit.toml": "sources = []\n"})
    skillkit.plan(root, harnesses=["codex"]).apply()
    return Project(str(root))


def routed(project: Project, prompt: str) -> set[str]:
    """The folders of the rules that come in full."""
    sources = views.context(project, prompt, project.root).data["full"]
    return {source.removeprefix(_RULES).removesuffix("/rules.md") for source in sources}


def is_held_out(prompt: str) -> bool:
    return hashlib.sha256(prompt.encode()).digest()[0] % 2 == 1


def _read(name: str) -> dict[str, list[str]]:
    return tomllib.loads((_DATA / name).read_text(encoding="utf-8"))


def _figures(
    prompts: Sequence[str], expected: Mapping[str, list[str]], found: Mapping[str, set[str]]
) -> list[str]:
    hits = sum(len(found[prompt].intersection(expected[prompt])) for prompt in prompts)
    return [share(hits, sum(len(rules[prompt]) for prompt in prompts)) for rules in (expected, found)]


if __name__ == "__main__":
    main()
