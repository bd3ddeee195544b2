"""The tutorial's plugin: built, installed beside the core as it is, and run with the real Gemini CLI."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest
from uv import find_uv_bin

from skillkit._drive.session import record
from skillkit._plugins.registry import Plugins
from skillkit.headless import Read, ToolCall, Write
from support import ROOT, mcp_server, page, run_pytest, skill, write
from support.real import cached
from support.sample import HINT, SAMPLE, SOURCE_FILES, assert_absent, assert_once

pytestmark = pytest.mark.harness
PLUGIN = ROOT / "docs/gemini-plugin"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Not our own environment, where it would be one of `all` for every other test."""
    folder = tmp_path_factory.mktemp("site")
    install = [find_uv_bin(), "pip", "install", "--python", sys.executable, "--no-cache", "--target", folder]
    subprocess.run([*install, PLUGIN], cwd=folder, check=True)
    return folder


@pytest.fixture(scope="module")
def gemini_bin():
    def install(folder):
        shutil.copy(PLUGIN / "package.json", folder)
        subprocess.run(
            ["npm", "install", "--no-audit", "--no-fund", "--omit=optional"], cwd=folder, check=True
        )

    return cached((PLUGIN / "package.json").read_bytes(), install) / "node_modules/.bin"


@pytest.fixture
def gemini(site, gemini_bin, offline, monkeypatch):
    monkeypatch.setenv("PATH", str(gemini_bin), prepend=os.pathsep)
    monkeypatch.syspath_prepend(site)
    return Plugins().loaded["gemini"].headless()


def test_the_tutorial_shows_the_tested_code():
    tutorial = (ROOT / "docs/plugin-tutorial.md").read_text("utf-8")
    shown = dict(re.findall(r"\(gemini-plugin/([^)]+)\):\n\n```python\n(.*?)```", tutorial, re.DOTALL))
    files = {path.relative_to(PLUGIN).as_posix(): path.read_text("utf-8") for path in PLUGIN.glob("*/*.py")}
    headless = files.pop("skillkit_gemini/headless.py")
    assert shown == files
    version = json.loads((PLUGIN / "package.json").read_text("utf-8"))["dependencies"]["@google/gemini-cli"]
    assert f'tested_version = "{version}"' in headless
    assert f"gemini-cli@{version}" in tutorial


def test_it_conforms(site, gemini):
    assert re.search(r"= 15 passed in", report := run_pytest(site, PLUGIN / "test_plugin.py")), report


def test_the_probe_catches_the_tutorials_trap_and_excuses_what_is_noted(site, gemini, tmp_path):
    module = shutil.copytree(site, tmp_path / "site") / "skillkit_gemini"
    dialect, plugin = ((module / name).read_text("utf-8") for name in ("dialect.py", "__init__.py"))
    no_agents = 'from skillkit.declarative import Unsupported\nAgents = lambda *_, **__: Unsupported(["agent"], "no")\n'
    trapped = dialect.replace('payload.get("trigger") == "auto"', "False")
    assert plugin.count("EVERYWHERE = ") == 1
    without_agents = plugin.replace("EVERYWHERE = ", f"{no_agents}EVERYWHERE = ")
    write(module, {"dialect.py": trapped, "__init__.py": without_agents})

    report = run_pytest(tmp_path / "site", PLUGIN / "test_plugin.py", "-k", "real_harness")

    assert "AssertionError: rule/scoped-rule: twice\n" in report


def test_hints_guards_agents_and_servers_work(gemini, project, corpus):
    server = f"[mcp.echo]\ncommand = {json.dumps(sys.executable)}\nargs = [{json.dumps(mcp_server.__file__)}]"
    manifest = f'{SAMPLE["corpus.toml"]}\n{server}\nenv = {{ ECHO_SECRET = "${{TOKEN}}" }}\n'
    agent = page("AGENT-BODY\n", name="scout", description="AGENT-DESCRIPTION", tools="Read, Grep")
    project.write(SOURCE_FILES)
    project.install(corpus({**SAMPLE, "corpus.toml": manifest, "agents/scout.md": agent}))
    script = [
        Read("src/one.py"),
        Read("src/two.py"),
        Write("db/one.sql", "one\n"),
        Write("generated/api.txt", "edited\n"),
        ToolCall("mcp_echo_echo", {"text": "hi"}),
        ToolCall("invoke_agent", {"agent_name": "scout", "prompt": "Look."}),
        ToolCall("complete_task", {"result": "AGENT-RESULT"}),
    ]

    transcript = record(gemini, project.root, script, command="greet", prompt="you", env={"TOKEN": "key"})

    assert_once(transcript.first, "COMMAND-BODY for you.")
    assert_absent(transcript.first, "PYTHON-RULE", HINT)
    assert_once(transcript.last, "UNIVERSAL-RULE", "PYTHON-RULE", HINT, "GUARD-MESSAGE", "echo:hi:key")
    assert not (project / "generated/api.txt").exists()
    (child,) = (request for request in transcript.requests if "AGENT-BODY" in request.text)
    assert set(child.tools) == {"read_file", "grep_search", "complete_task"}


def test_a_users_hidden_skill_can_be_called_and_stays_text(gemini, project, corpus, home):
    hidden = skill("secret", "HIDDEN-BODY !{touch ran}\n", disable_model_invocation=True)
    (home / ".gemini").mkdir()
    (home / ".gemini/settings.json").write_text('{"skills": {"disabled": ["secret-of-mine"]}}')
    report = project.install(corpus(SAMPLE | hidden), "--user", harnesses="gemini").out

    transcript = record(gemini, project.root, command="secret", home=home)

    markers = ("UNIVERSAL-RULE", "SKILL-DESCRIPTION", "AGENT-DESCRIPTION", "HIDDEN-BODY ! {touch ran}")
    assert_once(transcript.first, *markers)
    assert_absent(transcript.first, "About secret.")
    assert "got a space" in report
    assert not (project / "ran").exists()
