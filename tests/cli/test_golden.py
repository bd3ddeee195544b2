"""What is rendered stays the same. To accept an intended change, run with SKILLKIT_UPDATE_GOLDEN=1."""

import hashlib
import os
import shutil
import sys

import pytest

from support import FIXTURES, HARNESSES, cli, real_corpus, snapshot

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the files hold links and run bits")

OWN_FILES = {"CLAUDE.md": "Mine.\n", "AGENTS.override.md": "Also mine.\n", ".mcp.json": "{}\n"}
EVERYONE = ",".join(HARNESSES)
CASES = {
    "project": ("project", EVERYONE, {}),
    "project-with-own-files": ("project", EVERYONE, OWN_FILES),
    "project-unshared": ("project", "copilot,cursor", {}),
    "project-agents": ("project", "agents", {}),
    "user": ("user", EVERYONE, {}),
    "package": ("package", EVERYONE, {}),
}


def render(source, case, project, home):
    target, harnesses, own_files = CASES[case]
    if target == "package":
        cli("pack", source, "--out", project.root, "--harnesses", harnesses)
        return snapshot(project.root)
    if target == "user":
        cli("install", "--user", source, "--harnesses", harnesses)
        return snapshot(home)
    project.write(own_files)
    project.install(source, harnesses=harnesses)
    return snapshot(project.root)


def is_copied_code(path):
    """The engine and the shims are copies of our source, so only their paths are recorded."""
    return path.endswith((".py", ".js", ".mjs")) and "/hooks/" not in path and "skills/" not in path


def describe(files, spell):
    sections = []
    for path, content in sorted(files.items()):
        if content is None or path.endswith(".lock") or path.startswith((".cache/", ".skillkit/state/")):
            continue
        if isinstance(content, str):
            sections.append(f"=== {path} -> {content}\n")
        else:
            data, is_executable = content
            text = "" if is_copied_code(path) else spell(data)
            sections.append(f"=== {path}{' (executable)' if is_executable else ''}\n{text}")
    return "".join(sections)


def check(name, text):
    golden = FIXTURES / "golden" / f"{name}.txt"
    if os.environ.get("SKILLKIT_UPDATE_GOLDEN"):
        golden.write_text(text, encoding="utf-8")
    assert text.splitlines() == golden.read_text("utf-8").splitlines()


@pytest.mark.parametrize("case", CASES)
def test_a_corpus_with_every_kind(case, project, home, tmp_path, monkeypatch):
    shutil.copytree(FIXTURES / "every-kind", tmp_path / "kit")
    monkeypatch.chdir(home)

    files = render("../kit", case, project, home)

    check(f"every-kind-{case}", describe(files, bytes.decode))


@pytest.mark.parametrize("case", ["project", "user", "package"])
def test_a_real_corpus(case, project, home, tmp_path, monkeypatch):
    """It is other people's text, so only hashes are kept."""
    shutil.copytree(real_corpus("cratis"), tmp_path / "cratis")
    monkeypatch.chdir(home)

    files = render("../cratis", case, project, home)

    check(f"cratis-{case}", describe(files, lambda data: f"{hashlib.sha256(data).hexdigest()[:12]}\n"))
