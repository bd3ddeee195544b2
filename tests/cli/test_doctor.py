"""The static checks of `doctor`. Scripts that only print a version stand in for the harnesses."""

import json
import os
import shutil
import sys

import importlib_metadata as metadata
import pytest

from support import page, skill, write
from support.real import HEADLESS
from support.sample import SAMPLE

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-ins are shell scripts")


@pytest.fixture(autouse=True)
def programs(tmp_path, home, monkeypatch):
    """The only folder on PATH."""
    folder = tmp_path / "bin"
    folder.mkdir()
    for headless in HEADLESS.values():
        stand_in(folder / headless.executable, f"echo {headless.tested_version}")
    (folder / "git").symlink_to(shutil.which("git"))
    (folder / "python3").symlink_to(sys.executable)
    monkeypatch.setenv("PATH", str(folder))
    return folder


def stand_in(path, command):
    path.unlink(missing_ok=True)
    path.write_text(f"#!/bin/sh\n{command}\n")
    path.chmod(0o755)


@pytest.fixture
def trusted(project, corpus, home):
    """The sample, installed for all, with every harness's trust given."""
    project.install(corpus(SAMPLE, "kit"))
    root, hooks = str(project.root), project / ".codex/hooks.json"
    approvals = "".join(
        f'[hooks.state.{json.dumps(f"{hooks}:{event}:0:0")}]\ntrusted_hash = "x"\n'
        for event in ("user_prompt_submit", "pre_tool_use", "post_tool_use", "pre_compact")
    )
    settings = {
        ".claude.json": json.dumps({"projects": {root: {"hasTrustDialogAccepted": True}}}),
        ".codex/config.toml": f'projects.{json.dumps(root)}.trust_level = "trusted"\n{approvals}',
        ".copilot/config.json": json.dumps({"trustedFolders": [root]}),
        ".pi/agent/trust.json": json.dumps({root: True}),
    }
    write(home, settings)
    return project


def findings(project, code=0):
    before = project.snapshot()
    found = project.run("doctor", "--json", code=code).json["findings"]
    assert project.snapshot() == before
    assert all(finding["remedy"] for finding in found)
    return [f"{finding['harness']}: {finding['message']}".lstrip(": ") for finding in found]


def assert_findings(project, *starts, code=0):
    found = findings(project, code)
    assert len(found) == len(starts), found
    assert all(map(str.startswith, found, starts)), found


def test_a_trusted_install_has_no_findings(trusted):
    report = trusted.run("doctor").out

    assert "Nothing is wrong" in report
    assert f"pi        {HEADLESS['pi'].tested_version}" in report
    assert "cursor    cannot tell" in report


def test_trust_and_approval_are_asked_for(project, corpus):
    project.install(corpus(SAMPLE))

    assert_findings(
        project,
        "claude: the workspace is not trusted",
        "codex: the project is not trusted",
        "codex: hooks are not approved",
        "copilot: the folder is not trusted",
        "pi: the project is not trusted",
    )


def test_absent_and_untested_versions(trusted, programs):
    (programs / "codex").unlink()
    stand_in(programs / "pi", "echo 0.1.2")

    assert_findings(trusted, "codex: Codex is not on the PATH", "pi: Pi is at 0.1.2;")


@pytest.mark.parametrize(("script", "message"), [(None, "is missing"), ("exit 1", "is too old or broken")])
def test_the_runtime_needs_python(trusted, programs, script, message):
    (programs / "python3").unlink()
    if script:
        stand_in(programs / "python3", script)

    assert_findings(trusted, f"`python3` {message}", code=1)


def test_drift(trusted):
    trusted.write({".pi/prompts/greet.md": "Edited.\n"})
    (trusted / ".codex/agents/scout.toml").unlink()

    assert_findings(
        trusted, ".pi/prompts/greet.md: was edited", "not up to date: .codex/agents/scout.toml", code=1
    )


def test_links_that_became_text_files(trusted):
    link = trusted / ".claude/skills/tidy"
    target = os.readlink(link)
    link.unlink()
    link.write_text(target)

    assert_findings(trusted, "1 link became text files", code=1)


def test_a_users_own_skill_of_the_same_name(trusted, home):
    write(home / ".claude", skill("tidy"))

    assert_findings(trusted, "claude: your own skill hides", "cursor: your own", "opencode: your own")


def test_a_user_install_of_the_same_corpus(trusted, corpus):
    trusted.run("install", "--user", corpus(SAMPLE, "kit"), "--harnesses", "pi")

    assert any(line.startswith("pi: installed both here and for the user") for line in findings(trusted, 1))


def test_a_native_plugin_that_is_switched_back_on(trusted):
    trusted.write({".claude/settings.local.json": '{"enabledPlugins": {"kit@kit": true}}'})

    assert_findings(trusted, "claude: the plugin kit is on", code=1)


def test_harnesses_in_use_that_get_nothing(project, monkeypatch):
    project.install(harnesses="opencode")
    project.write({".pi/settings.json": "{}", ".codex/config.toml": "", ".other/rules/a.md": "Rule.\n"})
    every = metadata.entry_points

    def without_codex(**selection):
        return metadata.EntryPoints(entry for entry in every(**selection) if entry.name != "codex")

    monkeypatch.setattr(metadata, "entry_points", without_codex)

    assert_findings(
        project,
        "codex is in use here, but its plugin is not installed",
        ".other/ seems to be a harness's",
        "pi is in use here, but nothing is installed",
    )


def test_a_listing_over_its_budget_names_the_ways_out(project, corpus):
    skills = {p: t for n in range(60) for p, t in skill(f"s{n}", description="Use it. " * 60).items()}
    files = {"corpus.toml": 'profiles.few.skills = ["s1"]', "rules/long.md": page("Word. " * 9000)}

    warning = project.install(corpus(skills | files), harnesses="claude").out
    report = project.run("doctor", "--json").json["harnesses"]["claude"]

    assert f"{report['listing']['dropped']} descriptions would be dropped" in warning
    assert "skillListingBudgetFraction" in warning
    assert "choose a profile that fits (few)" in warning
    assert "Scope or shorten the heaviest: rule/long" in warning
    assert 54_000 < report["always_on_bytes"] < 54_000 + report["listing"]["size"]


def test_a_probe_of_absent_harnesses_is_no_pass(project, programs):
    project.install(harnesses="pi,cursor")
    (programs / "pi").unlink()

    report = project.run("doctor", "--probe", code=2).out

    assert "pi: not probed: `pi` is not on the PATH" in report
    assert "cursor: not probed" in report
