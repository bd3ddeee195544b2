"""The tutorial's plugin: built, installed beside the core as it is, and run with the real Cline."""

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
from support import ROOT, run_pytest, skill, write
from support.pins import WITHOUT_PLUGIN, pins_of
from support.real import npm_bin
from support.sample import SAMPLE, SOURCE_FILES, assert_absent, assert_once

pytestmark = pytest.mark.harness
PLUGIN = ROOT / "docs/cline-plugin"
TUTORIAL = (ROOT / "docs/plugin-tutorial.md").read_text("utf-8")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Not our own environment, where it would be one of `all` for every other test."""
    folder = tmp_path_factory.mktemp("site")
    install = [find_uv_bin(), "pip", "install", "--python", sys.executable, "--no-cache", "--target", folder]
    subprocess.run([*install, PLUGIN], cwd=folder, check=True)
    return folder


@pytest.fixture(scope="module")
def cline_bin():
    return npm_bin(WITHOUT_PLUGIN["cline"])


@pytest.fixture
def cline(site, cline_bin, offline, monkeypatch):
    monkeypatch.setenv("PATH", str(cline_bin), prepend=os.pathsep)
    monkeypatch.syspath_prepend(site)
    return Plugins().loaded["cline"].headless()


def test_the_tutorial_shows_the_tested_code():
    (shown,) = re.findall(r"```python\n(.*?)```", TUTORIAL, re.DOTALL)
    assert shown == (PLUGIN / "skillkit_cline/__init__.py").read_text("utf-8")
    version = pins_of("cline")["cline"]
    assert f'tested_version = "{version}"' in (PLUGIN / "skillkit_cline/headless.py").read_text("utf-8")
    assert f"cline@{version}" in TUTORIAL


def test_it_conforms(site, cline):
    assert re.search(r"= 15 passed in", report := run_pytest(site, PLUGIN / "test_plugin.py")), report


def test_the_probe_catches_what_the_tutorial_says(site, cline, tmp_path):
    module = shutil.copytree(site, tmp_path / "site") / "skillkit_cline"
    write(module, {"__init__.py": (module / "__init__.py").read_text("utf-8").replace(" skill_limits,", "")})

    report = run_pytest(tmp_path / "site", PLUGIN / "test_plugin.py", "-k", "real_harness")

    (failure,) = re.findall(r"```text\n(.*?)```", TUTORIAL, re.DOTALL)
    assert failure.strip() in report, report


@pytest.mark.parametrize("options", [[], ["--user"]], ids=["project", "user"])
def test_rules_commands_and_agents_work(cline, project, corpus, home, options):
    project.write(SOURCE_FILES)
    project.install(corpus(SAMPLE), *options, harnesses="cline")
    script = [Read("src/one.py"), Write("new.txt", "new\n"), ToolCall("subagent_scout", {"prompt": "Look."})]

    transcript = record(cline, project.root, script, command="greet", prompt="dear world", home=home)

    markers = ("UNIVERSAL-RULE", "rules/python.md", "AGENT-DESCRIPTION", "COMMAND-BODY", "dear world")
    assert_once(transcript.first, *markers)
    assert cline.listed_skills(transcript.first) == [("secret", ""), ("tidy", "")]
    assert "one = 1" in transcript.last
    assert project.text("new.txt") == "new\n"
    assert any("AGENT-BODY" in request.text for request in transcript.requests)


def test_without_the_plugin_it_gets_the_open_conventions(cline, project, corpus):
    project.install(corpus(SAMPLE), harnesses="agents")

    received = record(cline, project.root).first

    assert_once(received, "UNIVERSAL-RULE", "rules/python.md", "Available skills: secret, tidy.")
    assert_absent(received, "SKILL-DESCRIPTION", "PYTHON-RULE", "AGENT-DESCRIPTION")


def test_the_probe_starts_the_projects_hooks_only_when_asked(cline, project, corpus, tmp_path):
    project.write({".cline/hooks/PreToolUse": f"#!/bin/sh\ntouch '{tmp_path}/started'\n"})
    (project / ".cline/hooks/PreToolUse").chmod(0o755)
    rules = {name: SAMPLE[name] for name in ("rules/always.md", "rules/python.md")}
    project.install(corpus(rules | skill("tidy", description="Tidies the tables.")), harnesses="cline")

    report = project.run("doctor", "--probe", code=1).text  # a scoped rule that is only listed is missing
    assert "skill/tidy: Cline does not list the whole description" in report
    assert not (tmp_path / "started").exists()

    project.run("doctor", "--probe", "--run-project-code", code=1)
    assert (tmp_path / "started").exists()
