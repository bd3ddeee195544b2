"""The engine, run as a harness runs it."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import page, skill
from support.engine import Engine

CHECKS = r"""
[[guards]]
id = "vendor"
paths = ["vendor/**", "!vendor/README.md"]
message = "Vendored."
[[guards]]
id = "generated"
header = "@generated"
message = "Edit the schema."
[[guards]]
id = "push"
command = 'git push.*--force'
message = "No force."
[[patterns]]
id = "print"
paths = "*.py"
pattern = '^print\('
message = "Use the logger."
"""
SOURCE = {
    **skill("sql", metadata={"team-hint-paths": "*.sql migrations/**"}),
    "skills/sql/references/joins.md": "Joins.",
    "rules/python.md": page("PYTHON RULE\n", paths="src/**/*.py"),
    "corpus.toml": CHECKS,
}


@pytest.fixture
def engine(project, corpus):
    project.write({"src/a.py": "", "vendor/lib.c": "", "api.ts": "// @generated\n", "q.sql": ""})
    project.install(corpus(SOURCE))
    return Engine(project)


def test_a_rule_comes_once_for_each_conversation(engine):
    assert engine("before_tool", reads=["src/a.py"]) == engine(reads=["other.py", "../src/a.py"]) == ""
    assert engine(reads=["src/a.py"], failed=True) == ""
    assert "PYTHON RULE" in engine(reads=["src/a.py"])
    assert engine(writes=["src/b.py"]) == ""
    assert "PYTHON RULE" in engine(writes=["src/b.py"], subagent="child")
    assert "PYTHON RULE" in engine(patch="*** Begin Patch\n*** Add File: src/c.py\n+x", session="two")
    engine("compact")
    assert "PYTHON RULE" in engine(command="cd src && sed -n 1p a.py")


def test_parallel_calls_deliver_once(engine):
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda n: engine(writes=[f"src/{n}.py", f"{n}.sql"]), range(8)))
    assert [sum(text in answer for answer in answers) for text in ("PYTHON RULE", "Skill hint")] == [1, 1]


def test_a_rule_over_the_cap_is_pointed_at_and_not_cut(project, corpus):
    project.install(
        corpus(
            {
                "rules/long.md": page("word " * 500, paths="*.py"),
                "rules/short.md": page("SHORT", paths="*.py"),
            }
        )
    )
    answer = Engine(project)(reads=["a.py"], limit=500)
    assert len(answer) <= 500
    assert ("SHORT" in answer, "word" in answer) == (True, False)
    assert ".skillkit/managed/rules/long.md" in answer


def test_a_hint_names_the_skill_its_glob_and_its_file_once(engine):
    assert engine(reads=["q.sql"]) == ""
    assert engine(writes=["q.sql"]).endswith("sql (matches **/*.sql; .agents/skills/sql/SKILL.md)")
    assert engine(writes=["migrations/1"]) == ""


@pytest.mark.parametrize(
    ("event", "is_loaded"),
    [
        ({"skills": ["sql"]}, True),
        ({"reads": [".claude/skills/sql/SKILL.md"]}, True),
        ({"command": "head -n 50 '.agents/skills/sql/SKILL.md' | less"}, True),
        ({"command": "rg join .agents/skills/sql/references/joins.md"}, True),
        ({"command": "ls .agents/skills/sql/SKILL.md"}, False),
        ({"command": "echo cat .agents/skills/sql/SKILL.md"}, False),
        ({"command": "grep .agents/skills/sql/SKILL.md q.sql"}, False),
        ({"skills": ["sql"], "failed": True}, False),
    ],
)
def test_no_hint_for_a_skill_in_context(engine, event, is_loaded):
    engine(**event)
    assert bool(engine(writes=["q.sql"])) != is_loaded


@pytest.mark.parametrize(
    ("event", "message"),
    [
        ({"writes": ["src/../vendor/new.c"]}, "Vendored."),
        ({"writes": ["alias/lib.c"]}, "Vendored."),
        ({"patch": "*** Update File: vendor/lib.c\n*** Move to: lib.c"}, "Vendored."),
        ({"command": "echo x >> vendor/lib.c"}, "Vendored."),
        ({"command": "rm -rf vendor"}, "Vendored."),
        ({"command": "sed -i s/a/b/ api.ts"}, "Edit the schema."),
        ({"command": "true && git push origin --force"}, "No force."),
        ({"writes": ["vendor/README.md", "new.ts"]}, ""),
        ({"reads": ["vendor/lib.c"]}, ""),
        ({"command": "cat vendor/lib.c > copy.c 2>&1 <<EOF\nrm vendor/lib.c\nEOF\necho '> vendor/x'"}, ""),
    ],
)
def test_guards(engine, event, message):
    (engine.project / "alias").symlink_to("vendor")
    assert engine("before_tool", **event).rpartition(": ")[2] == message


def test_a_pattern_reminds_once_for_each_file(engine):
    engine.project.write({"a.py": "\nprint(1)", "b.py": "print(2)", "c.py": "# print(3)"})
    answers = [engine(writes=[name]) for name in ("a.py", "a.py", "b.py", "c.py")]
    assert ["Use the logger." in answer for answer in answers] == [True, False, True, False]


def test_a_gate_sends_back_the_tail_and_gives_up(project, corpus):
    failing = [sys.executable, "-c", "print(*range(999), sep='\\n'); exit(1)"]
    project.install(
        corpus({"corpus.toml": f"[[gates]]\nid = 'tests'\nchanged = '*.py'\ncommand = {json.dumps(failing)}"})
    )
    project.write({"dirty.py": "before"})
    engine = Engine(project)
    engine("prompt")
    engine(writes=["notes.md"])
    assert engine("stop") == ""

    engine("prompt")
    project.write({"dirty.py": "changed by some command"})
    answers = [engine("prompt") + engine("stop") for _ in range(5)]
    assert [answer.endswith("997\n998") for answer in answers] == [True, True, True, False, False]
    assert "\n500\n" not in answers[0]


def test_a_hook_gets_the_neutral_payload_and_can_deny(project, corpus):
    script = "import json, sys\nevent = json.load(sys.stdin)\nprint(event['writes'])\nsys.exit(2 * ('no' in event['writes']))"
    project.install(
        corpus(
            {
                "corpus.toml": "[[hooks]]\nid = 'h'\nevent = 'before_tool'\nscript = 'bin/h.py'",
                "bin/h.py": script,
            }
        )
    )
    engine = Engine(project)
    assert engine("before_tool", writes=[str(project / "yes")]) == "['yes']"
    assert engine("before_tool", writes=["no"]) == "The hook h says: ['no']"
    assert engine("after_tool", writes=["no"]) == ""


@pytest.mark.parametrize("harness", ["neutral", "claude", "codex", "copilot", "cursor"])
def test_a_malformed_payload_lets_the_call_through(engine, harness):
    wrong_types = '{"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": 7}'
    assert [engine.raw(text, harness).stdout for text in ("", "[", "null", wrong_types)] == [""] * 4


def test_a_clone_needs_only_python_3_9_and_stays_clean(engine, tmp_path):
    found = subprocess.run(["uv", "python", "find", "--no-project", "3.9"], capture_output=True, text=True)
    python = os.environ.get("SKILLKIT_OLDEST_PYTHON") or found.stdout.strip()
    if not python:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Python 3.9 is not installed")
    clone = engine.project.clone(tmp_path / "a clone")
    assert "PYTHON RULE" in Engine(clone, python)(command="cat a.py", cwd=str(clone / "src"))
    assert "Vendored." in Engine(clone, python)("before_tool", writes=["vendor/x"])
    assert subprocess.check_output(["git", "status", "--porcelain"], cwd=clone.root) == b""
    clone.run("uninstall")
    assert not (clone / ".skillkit").exists()


def test_scripts_are_written_before_they_are_registered_and_removed_after(project, corpus, monkeypatch):
    registrations = [".claude/settings.json", ".github/hooks/skillkit.json", ".opencode/plugins/skillkit.js"]
    seen = []

    def watch(function):
        def watched(*arguments, **options):
            function(*arguments, **options)
            if any((project / name).exists() for name in registrations):
                seen.append(len(list(project.root.glob(".skillkit/managed/**/*.*"))))

        return watched

    for name in ("replace", "unlink"):
        monkeypatch.setattr(os, name, watch(getattr(os, name)))
    project.install(corpus(SOURCE))
    complete = seen[-1]
    project.run("uninstall")
    assert set(seen) == {complete}
