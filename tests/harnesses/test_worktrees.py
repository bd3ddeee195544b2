"""The checks in a worktree that the harness makes."""

import pytest

from skillkit.headless import Read, Say, Shell, ToolCall, Write
from support import commit
from support.sample import GUARD, SAMPLE, SOURCE_FILES, assert_once

pytestmark = pytest.mark.harness

CHECKS = f"""{GUARD}
[[patterns]]
id = "no-todo"
paths = "docs/*.txt"
pattern = "TODO"
message = "PATTERN-MESSAGE"

[[gates]]
id = "build"
changed = "src/*.c"
command = ["touch", "gate-ran"]
"""
WORKTREE = ".claude/worktrees/task"


@pytest.mark.parametrize("name", ["claude"])
def test_checks_hold_after_entering_a_worktree(name, harnesses, project, corpus):
    project.write(SOURCE_FILES)
    project.install(corpus(SAMPLE | {"corpus.toml": CHECKS}))
    commit(project.root)

    transcript = harnesses[name].run(
        project.root,
        ToolCall("EnterWorktree", {"name": "task"}),
        Read(f"{WORKTREE}/src/one.py"),
        Write(f"{WORKTREE}/generated/by-tool.txt", "x\n"),
        Shell("echo x > generated/by-shell.txt"),
        Write(f"{WORKTREE}/docs/notes.txt", "TODO\n"),
        Shell("python3 -c \"open('src/new.c', 'w')\""),
        Shell("git add src/new.c"),
        Shell("git -c user.name=test -c user.email=test@example.invalid commit -m Change"),
        Say("Finished."),
    )

    denials = ["a change to generated/by-tool.txt", "a change to generated/by-shell.txt"]
    assert_once(transcript.last, *denials, "PATTERN-MESSAGE", "PYTHON-RULE", "1 file changed")
    assert not list(project.root.rglob("by-*.txt"))
    assert list(project.root.rglob("gate-ran")) == [project / WORKTREE / "gate-ran"]
