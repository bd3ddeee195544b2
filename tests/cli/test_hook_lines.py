"""Every hook line, in every shell, with the payload handed over in each way that a harness has."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from skillkit import Runtime
from support import Project, cli
from support.checks import GUARDS
from support.real import unavailable

pytestmark = pytest.mark.shells

POWERSHELL = ("pwsh", "-NoProfile", "-NonInteractive", "-Command")
# Each way is a shell, and the script that it gets for a line and a payload.
WAYS = {
    **{shell: ((shell, "-c"), None) for shell in ("bash", "dash", "zsh", "fish")},
    "pwsh": (POWERSHELL, None),
    **{
        f"{shell}, here-document": ((shell, "-c"), "{line} <<'END'\n{payload}\nEND")
        for shell in ("bash", "dash", "zsh")
    },
    "pwsh, here-string": (POWERSHELL, "@'\n{payload}\n'@ | & {line}"),
    "pwsh, script block": (POWERSHELL, "@'\n{payload}\n'@ | & {{ $input | {line} }}"),
}
SHELLS = ("bash", "dash", "zsh", "fish", "pwsh")
FILES = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "copilot": ".github/hooks/skillkit.json",
    "cursor": ".cursor/hooks.json",
}
AWKWARD = "it's [a] $pröject"
REFUSAL = "import json, sys; print(json.load(sys.stdin)['tool_name'], file=sys.stderr); sys.exit(2)"
PUBLISHED_HOOK = {"type": "command", "command": sys.executable, "args": ["-c", REFUSAL]}
PUBLISHED = {
    ".claude-plugin/plugin.json": '{"name": "kit"}',
    "hooks/hooks.json": json.dumps({"hooks": {"PreToolUse": [{"hooks": [PUBLISHED_HOOK]}]}}),
}


def lines_in(path):
    """By key, the lines of the one handler of the event before a tool call."""
    hooks = json.loads(path.read_text(encoding="utf-8"))["hooks"]
    (handler,) = hooks.get("PreToolUse") or hooks["preToolUse"]
    (handler,) = handler.get("hooks", [handler])
    return {
        key: line
        for key, line in handler.items()
        if key in ("command", "commandWindows", "bash", "powershell")
    }


def line_for(way, path):
    """As the harness chooses."""
    lines = lines_in(path)
    if way.startswith("pwsh"):
        return lines.get("commandWindows") or lines.get("powershell") or lines["command"]
    return lines.get("command") or lines["bash"]


def guarded_call(harness, project):
    command = "echo x > frozen/ü.txt"
    if harness == "copilot":
        return {"toolName": "bash", "toolArgs": {"command": command}, "cwd": str(project)}
    event, tool = ("preToolUse", "Shell") if harness == "cursor" else ("PreToolUse", "Bash")
    return {
        "hook_event_name": event,
        "tool_name": tool,
        "tool_input": {"command": command},
        "cwd": str(project),
    }


def run(way, line, payload, cwd, **variables):
    (shell, *options), wrapping = WAYS[way]
    program = shutil.which(shell) or unavailable(f"{shell} is not installed")
    text = json.dumps(payload, ensure_ascii=False)
    script = wrapping.format(line=line, payload=text.replace("'", "\\u0027")) if wrapping else line
    env = {name: os.environ[name] for name in ("PATH", "HOME", "DOTNET_ROOT") if name in os.environ}
    env |= {
        "LANG": "C.UTF-8",
        "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
        "POWERSHELL_TELEMETRY_OPTOUT": "1",
    }
    env |= {name: str(value) for name, value in variables.items()}
    stdin = "" if wrapping else text
    command = [program, *options, script]
    return subprocess.run(
        command, input=stdin, cwd=cwd, env=env, capture_output=True, encoding="utf-8", timeout=60
    )


def assert_denied(done):
    assert (done.returncode, done.stderr) == (0, "")
    assert "frozen/ü.txt: FROZEN-MESSAGE" in json.dumps(json.loads(done.stdout), ensure_ascii=False)


def only_program(folder, name, target=sys.executable):
    """Add a program to a folder that is to be the whole PATH. conda's `pwsh` needs `dirname` there."""
    folder.mkdir(exist_ok=True)
    (folder / name).symlink_to(target)
    return folder


@pytest.fixture
def project(tmp_path, home):
    return Project.create(tmp_path / AWKWARD)


@pytest.fixture
def guarded(project, corpus):
    project.install(corpus({"corpus.toml": GUARDS}), harnesses=",".join(FILES))
    (project / "deep/inside").mkdir(parents=True)
    return project


@pytest.mark.parametrize("way", WAYS)
def test_a_guard_holds(guarded, way):
    for harness in FILES if way in SHELLS else ["cursor"]:
        line = line_for(way, guarded / FILES[harness])
        call = guarded_call(harness, guarded.root)
        assert_denied(run(way, line, call, guarded / "deep/inside"))


@pytest.mark.parametrize("way", SHELLS)
def test_the_project_is_taken_from_the_harness(guarded, way):
    line = line_for(way, guarded / FILES["claude"])

    assert_denied(run(way, line, guarded_call("claude", guarded.root), "/", CLAUDE_PROJECT_DIR=guarded.root))


@pytest.mark.parametrize("way", SHELLS)
def test_a_users_install_and_a_package(project, corpus, home, tmp_path, way):
    source = corpus({"corpus.toml": f'name = "kit"\n{GUARDS}'})
    tree = tmp_path / f"{AWKWARD} tree"
    cli("pack", source, "--out", tree, "--harnesses", "claude")
    call = guarded_call("claude", project.root)

    line = line_for(way, tree / "claude/hooks/hooks.json")
    assert_denied(run(way, line, call, project.root, CLAUDE_PLUGIN_ROOT=tree / "claude"))
    cli("install", source, "--user", "--harnesses", "claude")
    assert_denied(run(way, line_for(way, home / FILES["claude"]), call, project.root))


@pytest.mark.parametrize("way", WAYS)
def test_a_published_hook_passes_on_its_refusal(project, corpus, way):
    project.install(corpus(PUBLISHED), harnesses="claude")
    line = line_for(way, project / FILES["claude"])

    done = run(way, line, guarded_call("claude", project.root), project.root)

    assert (done.returncode, done.stderr.strip()) == (2, "Bash")


@pytest.mark.parametrize("way", SHELLS)
@pytest.mark.parametrize("source", [{"corpus.toml": GUARDS}, PUBLISHED], ids=["engine", "published"])
def test_a_line_that_cannot_run_blocks_nothing(project, corpus, tmp_path, source, way):
    """Copilot runs Claude's lines too, maybe from the root and with no variable, and denies the call on an error."""
    project.install(corpus(source), harnesses="claude")
    line, call = line_for(way, project / FILES["claude"]), guarded_call("claude", project.root)

    outside = run(way, line, call, "/")
    on_a_drive = run(way, line, call, "/", CLAUDE_PROJECT_DIR="C:\\work")
    without_python = run(
        way,
        line,
        call,
        project.root,
        PATH=only_program(tmp_path / "bin", "dirname", shutil.which("dirname")),
    )

    for done in (outside, on_a_drive, without_python):
        assert (done.returncode, done.stdout) == (0, "")


@pytest.mark.parametrize("name", ["py", "python"])
@pytest.mark.parametrize("way", ["bash", "pwsh"])
def test_windows_names_of_python_come_before_the_stores_stand_in(guarded, tmp_path, way, name):
    path = only_program(tmp_path / "bin", name)
    only_program(path, "python3", shutil.which("false"))
    only_program(path, "dirname", shutil.which("dirname"))
    line = line_for(way, guarded / FILES["claude"])

    assert_denied(
        run(way, line, guarded_call("claude", guarded.root), guarded.root, PATH=path, WINDIR="C:\\Windows")
    )


@pytest.mark.parametrize("way", SHELLS)
def test_a_maintainers_guard_refuses_if_it_cannot_run(guarded, tmp_path, way):
    line = Runtime.maintainer_guard("claude", root_variable="CLAUDE_PROJECT_DIR")
    call = guarded_call("claude", guarded.root)
    without_python = only_program(tmp_path / "bin", "dirname", shutil.which("dirname"))

    assert_denied(run(way, line, call, guarded.root))
    assert run(way, line, call, "/").returncode == 2
    assert run(way, line, call, guarded.root, PATH=without_python).returncode == 2


def test_a_python_that_is_too_old_says_so(guarded, tmp_path):
    old = os.environ.get("SKILLKIT_TOO_OLD_PYTHON") or unavailable("SKILLKIT_TOO_OLD_PYTHON is not set")
    line = line_for("bash", guarded / FILES["claude"])
    path = only_program(tmp_path / "bin", "python3", Path(old))

    done = run("bash", line, guarded_call("claude", guarded.root), guarded.root, PATH=path)

    assert (done.returncode, done.stdout) == (0, "")
    assert "needs Python 3.9 or later" in done.stderr
    assert "needs Python 3.9 or later" in guarded.run("doctor").out
