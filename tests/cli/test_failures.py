"""The runtime fails open. It must recover where it can, and `doctor` must tell where it cannot."""

import json
import os
import shutil
import sys

import pytest

from support import cli, page
from support.checks import GATE, GUARDS, GUIDANCE
from support.engine import Engine

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the hooks and stand-ins are shell scripts")

LOG = ".skillkit/state/failures.jsonl"


@pytest.fixture
def install(project, corpus, home):
    def install(files, harnesses="claude,codex"):
        project.install(corpus(files), harnesses=harnesses)
        return Engine(project)

    return install


def event(project, kind, **fields):
    return json.dumps({"kind": kind, "session": "one", "cwd": str(project.root), **fields})


def messages(project):
    return [finding["message"] for finding in project.run("doctor", "--json", code=None).json["findings"]]


def test_a_crash_is_shown_by_doctor(project, install):
    engine = install({"corpus.toml": GUARDS})
    assert not [message for message in messages(project) if "runtime" in message or "hook line" in message]

    for _ in range(2):
        assert engine.raw("{}", "codex").stdout == ""

    (failure,) = (message for message in messages(project) if "runtime failed" in message)
    assert "failed in codex" in failure
    assert "KeyError at nested.py" in failure


def test_an_engine_that_cannot_be_imported_is_logged(project, install):
    engine = install({"corpus.toml": GUARDS})
    project.write({".skillkit/managed/skillkit_runtime/__init__.py": "def ("})

    engine.raw(event(project, "before_tool"))

    assert any("runtime failed" in message and "SyntaxError" in message for message in messages(project))


def test_a_failing_hook_is_logged_and_the_log_stays_small(project, install):
    hook = '[[hooks]]\nid = "h{}"\nevent = "prompt"\ncommand = ["sh", "-c", "printf %02000d 7 >&2; exit 3"]\n'
    engine = install({"corpus.toml": "".join(map(hook.format, range(25)))})
    project.write({LOG: 'cut sho\n{"format": 99}\n[]\n'})

    engine.raw(event(project, "prompt"))

    assert len(project.text(LOG).splitlines()) == 20
    assert len(project.text(LOG)) < 15_000
    assert any("hook/h24" in message and "exit code 3" in message for message in messages(project))


def test_old_failures_are_not_shown(project, install):
    install({"corpus.toml": GUARDS})
    project.write({LOG: json.dumps({"format": 1, "time": 1, "source": "codex", "message": "LONG-AGO"})})

    assert "LONG-AGO" not in str(messages(project))


@pytest.mark.parametrize("kept", [0, 10, 20, 200])
def test_cut_bytecode_mends_itself(project, install, kept):
    engine = install({"corpus.toml": GUARDS})
    engine("before_tool", command="echo x > frozen/a")
    compiled = {path: path.stat().st_size for path in (project / ".skillkit/state").rglob("*.pyc")}
    assert compiled
    for path in compiled:
        os.truncate(path, kept)

    for _ in range(2):
        assert "FROZEN-MESSAGE" in engine("before_tool", command="echo x > frozen/a")

    assert {path: path.stat().st_size for path in compiled} == compiled


@pytest.mark.parametrize("blocked", [".skillkit/state", ".skillkit/state/sessions"])
def test_an_unwritable_state_folder_costs_no_rule(project, install, blocked):
    """A file in the folder's place stops root too."""
    engine = install(GUIDANCE | {"corpus.toml": GUARDS + GATE})
    shutil.rmtree(project / blocked, ignore_errors=True)
    project.write({blocked: "", "a.py": "TODO"})

    engine("prompt")
    context = engine(writes=["a.py"])
    engine("compact")

    assert "PYTHON-RULE" in context
    assert "PATTERN-MESSAGE" in context
    assert "FROZEN-MESSAGE" in engine("before_tool", writes=["frozen/a"])


def test_with_nowhere_to_count_the_agent_is_sent_back_once(project, install):
    engine = install({"corpus.toml": '[[hooks]]\nid = "h"\nevent = "stop"\ncommand = ["sh", "-c", "exit 2"]'})
    project.write({".skillkit/state/sessions": ""})

    assert engine("stop")
    assert not engine("stop", sent_back=True)


def test_doctor_names_an_unwritable_state_folder(project, install):
    install({"corpus.toml": GUARDS})
    shutil.rmtree(project / ".skillkit/state")
    project.write({".skillkit/state": ""})

    assert any(message.startswith(".skillkit/state cannot be written") for message in messages(project))


def test_one_failing_step_does_not_cost_another(project, install):
    engine = install(GUIDANCE | {"corpus.toml": GATE})
    project.write({".skillkit/managed/skillkit_runtime/commands.py": "raise ValueError('BROKEN')"})

    assert "PYTHON-RULE" in engine.raw(event(project, "after_tool", writes=["a.py"])).stdout
    assert "BROKEN" in project.text(LOG)


def test_a_script_without_its_run_bit_still_runs(project, install):
    hook = '[[hooks]]\nid = "h"\nevent = "prompt"\nscript = "h.sh"'
    engine = install({"corpus.toml": hook, "h.sh": "#!/usr/bin/env sh\necho RAN"})
    (project / ".skillkit/managed/hooks/h/h.sh").chmod(0o644)

    assert engine("prompt") == "RAN"
    assert "restores the run bit" in project.run("status", "--check").err


def test_doctor_runs_the_lines_but_no_hook(project, install, tmp_path, monkeypatch):
    install({"corpus.toml": '[[hooks]]\nid = "h"\nevent = "prompt"\ncommand = ["touch", "ran"]'})
    assert "hook line" not in str(messages(project))
    assert not (project / "ran").exists()
    shell = tmp_path / "zsh"
    shell.write_text("#!/bin/sh\necho 'bad startup file' >&2; exit 1")
    shell.chmod(0o755)
    monkeypatch.setenv("SHELL", str(shell))

    assert f"a hook line of codex fails in {shell}: exit code 1: bad startup file" in messages(project)


@pytest.mark.parametrize("file", ["hook.py", "skillkit_runtime/guards/__init__.py"])
def test_doctor_does_not_run_an_engine_that_is_not_ours(project, install, file):
    install({"corpus.toml": GUARDS})
    project.write({f".skillkit/managed/{file}": "open('ran', 'w')"})

    messages(project)

    assert not (project / "ran").exists()


def test_doctor_names_a_python_that_the_servers_lack(project, install):
    project.write({"skillkit.toml": 'server_python = ["no-such-python"]\n'})
    install({"corpus.toml": '[mcp.s]\ncommand = "s"\nargs = ["${TOKEN}"]'})

    assert any(message.startswith("`no-such-python` is missing") for message in messages(project))


def test_doctor_in_a_subfolder_says_that_claude_runs_no_hooks_there(project, install, tmp_path, monkeypatch):
    install({"corpus.toml": GUARDS, "rules/r.md": page()})
    project.write({"deep/a": "", "bin/claude": "#!/bin/sh\necho 1.0.0"})
    (project / "bin/claude").chmod(0o755)
    monkeypatch.setenv("PATH", str(project / "bin"), prepend=os.pathsep)
    monkeypatch.chdir(project / "deep")

    assert "runs none of the project's hooks" in cli("doctor").out
    assert "runs none of the project's hooks" not in project.run("doctor").out
