"""A failure at every single write, rename and delete; and runs that overlap."""

import errno
import os
import shutil
import signal
import subprocess
import sys
from itertools import count

import pytest

from support import SKILLKIT, Project, page, skill

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="each failure is made in a forked process")

OLD = {
    **skill("a"),
    "skills/a/gone/file": "1",
    "rules/r.md": "Old.\n",
    "corpus.toml": "[mcp.m]\ncommand = 'x'",
}
NEW = {**skill("b"), **skill("a"), "skills/a/gone": "2", "rules/r.md": "New.\n", "commands/c.md": page()}
USER_FILES = {"AGENTS.md": "Mine.\n", "CLAUDE.md": "Claude's.", ".mcp.json": '{"mcpServers": {}}'}
CHANGING_EVENTS = {"os.rename", "os.remove", "os.rmdir", "os.mkdir", "os.symlink", "os.chmod"}


def fails_at(step, failure, project, *arguments):
    """Run a command whose `step`th change to the disk fails. False if it makes fewer changes than that."""
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) != 0
    steps = count()

    def interrupt(event, details):
        is_write = event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR)
        if (
            (is_write or event in CHANGING_EVENTS)
            and "__pycache__" not in str(details[0])
            and next(steps) == step
        ):
            if failure == "kill":
                os.kill(os.getpid(), signal.SIGKILL)
            raise OSError(errno.ENOSPC, "No space left on device")

    sys.addaudithook(interrupt)
    try:
        project.run(*arguments, code=None)
    finally:
        os._exit(next(steps) > step)


def without_reports(project):
    """What a run has told the user is noted after its work is done, and may be lost."""
    return {path: file for path, file in project.snapshot().items() if path != ".skillkit/state/reported"}


def copy_of(project, name):
    shutil.rmtree(project.root.with_name(name), ignore_errors=True)
    return Project(shutil.copytree(project.root, project.root.with_name(name), symlinks=True))


@pytest.mark.parametrize("failure", ["kill", "full disk"])
@pytest.mark.parametrize("command", ["install", "update", "uninstall"])
def test_the_next_run_finishes_or_undoes_the_work(tmp_path, corpus, command, failure):
    project = Project(tmp_path / "project")
    project.write(USER_FILES)
    (project / ".claude").mkdir()
    original = project.snapshot()
    source = corpus(OLD)
    arguments = [command]
    if command == "install":
        arguments += [source, "--harnesses", "claude,codex"]
    else:
        project.install(source, harnesses="claude,codex")
    if command == "update":
        shutil.rmtree(source)
        corpus(NEW)
    finished = copy_of(project, "finished")
    finished.run(*arguments)
    expected = without_reports(finished)

    checked = []
    for step in count():
        broken = copy_of(project, "broken")
        if not fails_at(step, failure, broken, *arguments):
            break
        left = broken.snapshot()
        if left in checked:  # several steps leave the same files, and the next run sees nothing else
            continue
        checked.append(left)
        assert broken.text("AGENTS.md").startswith("Mine.\n")
        undone = copy_of(broken, "undone")
        undone.run("uninstall")
        assert undone.snapshot() == original, step
        broken.run(*arguments)
        assert without_reports(broken) == expected, step
    assert step > 15


def test_an_edit_between_the_crash_and_the_next_run_is_kept(project, corpus):
    project.write(USER_FILES)
    arguments = ("install", corpus(OLD), "--harnesses", "claude,codex")
    crashes = (step for step in count() if fails_at(step, "kill", project, *arguments))
    next(step for step in crashes if (project / "skillkit.toml").exists())
    assert "interrupted" in project.run("status", "--check", code=1).out
    project.write({"AGENTS.md": "Rewritten.\n"})
    project.run("install")
    assert project.text("AGENTS.md").startswith("Rewritten.\n\n<!-- skillkit:begin")


def test_concurrent_runs_take_turns(project, corpus):
    sources = [corpus(skill(f"s{n}"), f"source{n}") for n in range(4)]
    runs = [
        subprocess.Popen([*SKILLKIT, "-C", project.root, "install", s], stdout=subprocess.DEVNULL)
        for s in sources
    ]
    assert [run.wait() for run in runs] == [0] * 4
    assert project.items().keys() == {f"skill/s{n}" for n in range(4)}
    project.run("status", "--check")
