"""The command and the runtime on a Windows Python, with Linux as the teammate's system."""

import json
import os
import shutil
import time
from pathlib import Path

import pytest

from support import FIXTURES, Project, page, skill, write
from support.checks import GUARDS, GUIDANCE
from support.engine import Engine
from support.wine import on_drive

pytestmark = pytest.mark.windows

SCRIPTED = {**skill("tool"), "skills/tool/run.sh": "#!/bin/sh\necho hi\n", "skills/tool/Notes.md": "Notes.\n"}
DIES_AT_A_STEP = """
import itertools, os, sys
from skillkit.__main__ import main

step, steps = int(sys.argv.pop(1)), itertools.count()

def die(event, details):
    if event in ("os.rename", "os.remove", "os.rmdir") and "bytecode" not in str(details[0]) and next(steps) == step:
        os._exit(9)

sys.addaudithook(die)
main()
"""


@pytest.fixture
def project(tmp_path, home):
    """Without git, which Wine lacks."""
    return Project(write(tmp_path / "my project", {}))


class WindowsEngine(Engine):
    def __init__(self, project, windows):
        self.project, self.windows = project, windows

    def raw(self, text, harness="neutral"):
        script = self.project / ".skillkit/managed/hook.py"
        return self.windows.python("-I", "-S", script, harness, cwd=self.project.root, stdin=text.encode())

    def __call__(self, kind="after_tool", **fields):
        event = {"kind": kind, "session": "one", "cwd": on_drive(self.project.root), **fields}
        outcome = self.raw(json.dumps(event)).json
        return outcome["deny"] or outcome["context"]


def test_install_status_and_uninstall(windows, project, tmp_path):
    shutil.copytree(FIXTURES / "every-kind", project / "kit")
    project.write({"AGENTS.md": "Mine.\r\n", "skillkit.toml": "links = false\n"})
    on_linux = Project(shutil.copytree(project.root, tmp_path / "linux"))
    original = project.snapshot()
    on_linux.install(on_linux / "kit")

    windows.skillkit(project, "install", ".\\kit", "--harnesses", "all")
    windows.skillkit(project, "status", "--check")

    def contents(files):
        return {
            path: file and file[0] for path, file in files.items() if not path.startswith(".skillkit/state/")
        }

    assert contents(project.snapshot()) == contents(on_linux.snapshot())
    windows.skillkit(project, "uninstall")
    assert project.snapshot() == original


@pytest.mark.parametrize("step", [0, 2, 5, 9])
def test_the_next_run_finishes_or_undoes_a_killed_one(windows, project, step):
    write(project / "kit", {**SCRIPTED, "rules/r.md": "Rule.\n", "corpus.toml": "[mcp.m]\ncommand = 'x'"})
    project.write({"AGENTS.md": "Mine.\n", ".mcp.json": '{"mcpServers": {}}'})
    original = project.snapshot()
    arguments = ("install", "./kit", "--harnesses", "claude,codex")

    windows.python("-c", DIES_AT_A_STEP, str(step), *arguments, cwd=project.root, code=9)
    undone = Project(shutil.copytree(project.root, project.root.with_name("undone")))

    windows.skillkit(undone, "uninstall")
    assert undone.snapshot() == original
    windows.skillkit(project, *arguments)
    project.run("status", "--check")


def test_a_mixed_team_settles(windows, project):
    write(project / "kit", SCRIPTED)
    (project / "kit/skills/tool/run.sh").chmod(0o755)
    project.install(project / "kit", harnesses="claude")
    link = project / ".claude/skills/tool"
    target = os.readlink(link)
    link.unlink()
    link.write_text(target)  # as git checks a link out on Windows

    assert "copies stand in" in windows.skillkit(project, "install").text

    assert not os.access(project / ".claude/skills/tool/run.sh", os.X_OK)
    project.run("status", "--check")
    lock = project.text("skillkit.lock")
    project.run("install")
    assert os.access(project / ".claude/skills/tool/run.sh", os.X_OK)
    assert (project.text("skillkit.lock"), link.is_symlink()) == (lock, False)
    windows.skillkit(project, "status", "--check")


def test_a_rename_that_changes_only_letter_case(windows, project):
    write(project / "kit", SCRIPTED)
    windows.skillkit(project, "install", "./kit", "--harnesses", "codex")
    (project / "kit/skills/tool/Notes.md").rename(project / "kit/skills/tool/NOTES.md")

    windows.skillkit(project, "install")

    assert sorted(os.listdir(project / ".agents/skills/tool")) == ["NOTES.md", "SKILL.md", "run.sh"]
    project.run("status", "--check")


def test_a_piped_diff_is_utf_8(windows, project):
    write(project / "kit", {"rules/r.md": "Old.\n"})
    windows.skillkit(project, "install", "./kit", "--harnesses", "codex")
    project.write({"kit/rules/r.md": "Café → 日本\n"})

    assert "+Café → 日本\n" in windows.skillkit(project, "diff").out


def test_a_users_source_on_another_drive(windows, project):
    write(project / "kit", SCRIPTED)

    windows.skillkit(project, "install", "--user", "./kit", "--harnesses", "claude")

    windows.skillkit(project, "status", "--user", "--check")
    assert list(Path(windows.env["WINEPREFIX"]).glob("drive_c/users/*/.claude/skills/tool/SKILL.md"))
    windows.skillkit(project, "uninstall", "--user")


def test_a_source_file_with_a_name_that_windows_reserves_is_named(windows, project):
    write(project / "kit", {"rules/aux.md": page(paths=["*.c"]), **SCRIPTED})

    done = windows.skillkit(project, "install", "./kit", "--harnesses", "claude")

    assert "aux.md" in done.text
    assert "Windows cannot hold" in done.text
    assert (project / ".claude/skills/tool/SKILL.md").exists()


def test_an_item_with_a_name_that_windows_reserves(windows, project):
    settings = 'sources = ["./kit"]\nrename = { r = "con" }'
    project.write({"kit/rules/r.md": page(paths=["*.c"]), "skillkit.toml": settings})
    before = project.snapshot()

    refusal = windows.skillkit(project, "install", "--harnesses", "claude", code=1)

    assert "con.md: Windows cannot hold" in refusal.err
    assert project.snapshot() == before
    assert "Windows cannot check out .claude/rules/con.md" in project.install(harnesses="claude").text


class TestTheRuntime:
    def engine(self, windows, project, files):
        project.install(write(project / "kit", files), harnesses="pi,cursor")
        return WindowsEngine(project, windows)

    def test_rules_hints_guards_and_patterns(self, windows, project):
        engine = self.engine(windows, project, GUIDANCE | {"corpus.toml": GUARDS})
        project.write({"src/a.py": "TODO"})

        assert "FROZEN-MESSAGE" in engine("before_tool", writes=[on_drive(project / "frozen/a")])
        context = engine(writes=["src\\a.py"])
        assert [mark in context for mark in ("PYTHON-RULE", "Skill hint", "PATTERN-MESSAGE")] == [True] * 3
        assert engine(writes=["src\\a.py"]) == ""
        engine("compact")
        assert "PYTHON-RULE" in engine(reads=["src/a.py"])

    def test_cursors_payload(self, windows, project):
        engine = self.engine(windows, project, {"corpus.toml": GUARDS})
        call = {"tool_name": "Write", "tool_input": {"file_path": "frozen\\ü.txt"}, "cwd": ""}
        payload = {"hook_event_name": "preToolUse", "workspace_roots": [f"/z:{project.root}"], **call}

        answer = engine.raw("\ufeff" + json.dumps(payload, ensure_ascii=False), "cursor").json

        assert "frozen/ü.txt: FROZEN-MESSAGE" in answer["agent_message"]

    def test_a_hooks_output_keeps_its_characters(self, windows, project):
        hook = '[[hooks]]\nid = "h"\nevent = "prompt"\nscript = "h.py"'
        engine = self.engine(windows, project, {"corpus.toml": hook, "h.py": "print('é → 日本\\nend')"})

        assert engine("prompt") == "é → 日本\nend"

    def test_a_gate_that_times_out_ends_with_all_that_it_started(self, windows, project):
        """The beating process has lost its parent by then."""
        beat = "import time\nfor _ in range(600):\n    print('.', file=open('beats', 'a')); time.sleep(0.05)"
        middle = "import subprocess, sys; subprocess.Popen([sys.executable, 'beat.py'])"
        gate = "import subprocess, sys, time; subprocess.run([sys.executable, 'middle.py']); time.sleep(60)"
        project.write({"beat.py": beat, "middle.py": middle, "gate.py": gate})
        settings = '[[gates]]\nid = "g"\nchanged = "*"\ncommand = ["python", "gate.py"]\ntimeout = 8'
        engine = self.engine(windows, project, {"corpus.toml": settings})
        engine(writes=["a"])

        assert "timed out" in engine("stop")

        beats = project.text("beats")
        time.sleep(0.5)
        assert project.text("beats") == beats

    def test_a_server_starts_through_the_launcher(self, windows, project):
        server = """[mcp.s]\ncommand = "python"\nargs = ["-c", "import sys; print(sys.argv[1], input())", "${WHO}"]"""
        project.write({"skillkit.toml": 'server_python = ["python"]\n', "deep/a": ""})
        project.install(write(project / "kit", {"corpus.toml": server}), harnesses="codex")
        entry = project.data(".codex/config.toml")["mcp_servers"]["s"]

        done = windows.python(*entry["args"], cwd=project / "deep", stdin=b"ping\n", WHO="a & b")

        assert (entry["command"], entry["env_vars"]) == ("python", ["WHO"])
        assert done.out.strip() == "a & b ping"
