"""The real formatters and `status --check` both pass."""

import os
import shutil
import subprocess
import sys

import pytest

from support import FIXTURES, ROOT, page, real_corpus, skill
from support.kit import KIT
from support.real import cached

pytestmark = [pytest.mark.packaging, pytest.mark.usefixtures("home")]
MANIFEST = ROOT / "tests/support/formatters/package.json"
UNTIDY = {
    **skill("untidy", "* one\n* two\n\n__bold__\n"),
    "skills/untidy/run [it].py": "import os\nx=1\n",
    "skills/untidy/run.js": "var x=1\n",
    "rules/list.md": "* one\n    * two\n\n<!-- prettier-ignore-end -->\n\n* three\n",
    "agents/a.md": page("*  one\n", description="A."),
}
OWN = {
    "AGENTS.md": "# Ours\n\n* one\n",
    ".claude/agents/mine.md": "# Mine\n\n* one\n",
    "app.js": "run( 1 )\n",
    "app.py": "print( 1 )\n",
}
FORMATTERS = {
    "prettier": ({".prettierrc": "{}\n"}, "prettier --write .", "prettier --check ."),
    "markdownlint": (
        {".markdownlint.json": "{}\n"},
        "markdownlint --dot --fix .",
        "markdownlint --dot .",
    ),
    "biome": ({"biome.json": "{}\n"}, "biome check --write .", "biome check ."),
    "ruff": (
        {"pyproject.toml": "[tool.ruff]\n"},
        "ruff format --no-cache",
        "ruff format --no-cache --check && ruff check --no-cache",
    ),
}


@pytest.fixture(scope="session")
def tools():
    def install(folder):
        shutil.copy(MANIFEST, folder)
        subprocess.run(["npm", "install", "--no-audit", "--no-fund"], cwd=folder, check=True)

    return cached(MANIFEST.read_bytes(), install) / "node_modules/.bin"


@pytest.fixture
def run(tools, project):
    def run(line):
        path = os.pathsep.join([str(tools), os.path.dirname(sys.executable), os.environ["PATH"]])
        env = {**os.environ, "PATH": path}
        done = subprocess.run(line, shell=True, cwd=project.root, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr

    return run


@pytest.mark.parametrize("name", FORMATTERS)
def test_both_checks_pass(name, run, project, corpus):
    settings, write, check = FORMATTERS[name]
    project.write(settings | OWN)
    project.install(FIXTURES / "every-kind", corpus(KIT | UNTIDY, "more"))

    run(write)

    project.run("status", "--check")
    run(check)
    assert name == "markdownlint" or any(project.text(path) != OWN[path] for path in ("app.js", "app.py"))


def test_prettier_on_a_real_corpus(run, project):
    project.write({"package.json": '{ "devDependencies": { "prettier": "3" } }\n', **OWN})
    run("prettier --write .")
    project.install(real_corpus("cratis"))

    run("prettier --check .")
    run("prettier --write .")
    project.run("status", "--check")
