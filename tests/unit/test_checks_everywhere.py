"""Guards, rules, patterns and gates in linked worktrees, after commits, and where letter case is ignored."""

import json
import sys

import pytest

from support import commit, git, page, write
from support.engine import Engine

GATE = [sys.executable, "-c", "import os; exit('ran in ' + os.getcwd())"]
SOURCE = {
    "rules/python.md": page("PYTHON RULE\n", paths="src/**/*.py"),
    "corpus.toml": f"""
guards = [
    {{ id = "vendor", paths = "vendor/**", message = "Vendored." }},
    {{ id = "generated", header = "@generated", message = "Generated." }},
]
patterns = [{{ id = "print", paths = "src/*.py", pattern = "print", message = "Use the logger." }}]
gates = [{{ id = "tests", changed = "src/*.py", command = {json.dumps(GATE)} }}]
""",
}


@pytest.fixture
def engine(project, corpus):
    project.write({"src/a.py": "", "vendor/lib.c": "", ".gitignore": ".claude/worktrees/\n"})
    project.install(corpus(SOURCE))
    return Engine(project)


@pytest.fixture(params=[".claude/worktrees/task", "../beside"])
def worktree(request, engine, project):
    commit(project.root)
    git(project.root, "worktree", "add", request.param)
    return (project / request.param).resolve()


def test_guards_hold_in_a_worktree(engine, worktree):
    write(worktree, {"api.ts": "// @generated\n"})
    assert "a change to vendor/lib.c" in engine("before_tool", cwd=str(worktree), command="rm -r vendor")
    assert "a change to vendor/x" in engine("before_tool", writes=[str(worktree / "vendor/x")])
    assert "Generated." in engine("before_tool", writes=[str(worktree / "api.ts")])
    assert engine("before_tool", cwd=str(worktree), writes=["src/a.py"]) == ""


def test_a_worktree_s_own_engine_guards_the_main_checkout(engine, project, worktree):
    engine.command[-1] = worktree / ".skillkit/managed/hook.py"
    assert "Vendored." in engine("before_tool", cwd=str(worktree), writes=[str(project / "vendor/x")])


def test_another_repository_is_not_a_worktree(engine, project):
    commit(write(project / "../other", {"vendor/x": ""}))
    assert engine("before_tool", command="rm ../other/vendor/x") == ""


def test_rules_and_patterns_hold_in_a_worktree(engine, worktree):
    write(worktree, {"src/a.py": "print(1)"})
    answer = engine(cwd=str(worktree / "src"), writes=["a.py"])
    assert "PYTHON RULE" in answer
    assert "for src/a.py: Use the logger." in answer


def test_a_gate_runs_in_the_worktree_that_the_turn_moved_to(engine, project, worktree):
    project.write({"src/a.py": "dirty in the main checkout"})
    engine("prompt")
    assert engine("stop", cwd=str(worktree)) == ""
    engine("prompt")
    commit(write(worktree, {"src/b.py": ""}))
    assert engine("stop", cwd=str(worktree)).endswith(f"ran in {worktree}")


@pytest.mark.parametrize("is_first_commit", [False, True])
def test_a_gate_runs_for_a_change_that_is_already_committed(engine, project, is_first_commit):
    if not is_first_commit:
        commit(project.root)
    engine("prompt")
    commit(write(project.root, {"src/new.py": "by some script"}))
    assert "The gate tests failed" in engine("stop")


def test_committing_an_earlier_change_runs_no_gate(engine, project):
    commit(project.root)
    project.write({"src/a.py": "from an earlier turn"})
    engine("prompt")
    commit(write(project.root, {"notes.md": ""}))
    assert engine("stop") == ""


def test_letter_case_counts_only_where_the_file_system_minds_it(engine, project):
    if not (project / ".SKILLKIT").exists():
        assert engine("before_tool", writes=["Vendor/new.c"]) == engine(reads=["SRC/a.PY"]) == ""
        (project / ".SKILLKIT").symlink_to(".skillkit")  # as it looks to the engine on macOS
    assert "Vendored." in engine("before_tool", command="echo x > Vendor/new.c")
    assert "Vendored." in engine("before_tool", writes=[str(project / "vendor/new.c").upper()])
    assert "PYTHON RULE" in engine(reads=["SRC/a.PY"])


def test_removing_the_project_is_denied_and_removing_a_link_is_not(engine, project):
    (project / "alias").symlink_to("vendor")
    assert engine("before_tool", command="rm alias") == ""
    assert "Vendored." in engine("before_tool", command="rm alias/lib.c")
    assert "Vendored." in engine("before_tool", command=f"cd .. && rm -rf '{project.root.name}'")


def test_a_command_that_is_too_large_says_so_and_is_still_guarded(engine, project):
    event = {"kind": "before_tool", "cwd": str(project.root), "command": "touch vendor/{1..99999}"}
    result = engine.raw(json.dumps(event))
    assert "a change to vendor/*" in result.stdout
    assert "too large to follow" in result.stderr
