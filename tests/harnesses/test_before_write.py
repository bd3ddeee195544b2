"""A rule that comes before the first write, with all eight harnesses installed."""

import pytest

from skillkit.headless import Delegate, Edit, Read, Shell, Write
from skillkit_runtime.before_write import HELD
from support import page
from support.sample import assert_absent, assert_once

pytestmark = pytest.mark.harness

RULES = {
    "rules/python.md": page("PYTHON-RULE\n", paths=["**/*.py"]),
    "rules/sql.md": page("SQL-RULE\n", paths=["**/*.sql"]),
    "rules/shell.md": page("SHELL-RULE\n", paths=["**/*.sh"]),
    "rules/text.md": page("TEXT-RULE\n", paths=["**/*.txt"], before_write=False),
    "rules/long.md": page("Mind every word. " * 800 + "LONG-RULE-END\n", paths=["**/*.go"]),
    "agents/helper.md": page("Help.\n", description="Helps."),
}


@pytest.fixture
def installed(project, corpus):
    project.write({"skillkit.toml": "before_write = true\n", "old.py": "one\n", "old.sql": "one\n"})
    project.install(corpus(RULES))
    return project


def test_the_first_write_waits_for_its_rule_which_comes_once(harness, installed):
    transcript = harness.run(
        installed.root,
        Write("new.py", "first\n"),
        Shell("test -e new.py || touch not-yet"),
        Write("new.py", "second\n"),
        Write("other.py", "third\n"),
        Read("old.py"),
        Shell("echo line >> run.sh"),
        Shell("echo line >> run.sh"),
    )

    assert_absent(transcript.first, "PYTHON-RULE")
    assert_once(transcript.main[1].text, "PYTHON-RULE", HELD)
    assert_once(transcript.last, "PYTHON-RULE", "SHELL-RULE")
    assert transcript.last.count(HELD) == 2
    written = [installed.text(name) for name in ("not-yet", "new.py", "other.py", "run.sh")]
    assert written == ["", "second\n", "third\n", "line\n"]


def test_no_write_is_held_for_a_rule_that_is_there_or_opts_out(harness, installed):
    steps = [Read("old.sql"), Edit("old.sql", "one", "two"), Write("notes.txt", "one\n")]

    transcript = harness.run(installed.root, *steps)

    assert_absent(transcript.last, HELD)
    assert_once(transcript.last, "SQL-RULE", "TEXT-RULE")
    assert [installed.text(name) for name in ("old.sql", "notes.txt")] == ["two\n", "one\n"]


def test_a_subagent_waits_for_its_own_copy_and_a_long_rule_is_not_cut(harness, installed):
    child = [Write("child.py", "first\n"), Write("child.py", "second\n")]
    steps = [Read("old.py"), Delegate("helper", "Count the herons.", child), Write("main.go", "one\n")]

    transcript = harness.run(installed.root, *steps)

    assert_once(transcript.children["helper"][-1].text, "PYTHON-RULE", HELD)
    assert installed.text("child.py") == "second\n"
    assert not (installed / "main.go").exists()
    is_whole = "LONG-RULE-END" in transcript.last
    assert is_whole != ("long.md applies to main.go. Too long to show" in transcript.last)


@pytest.mark.parametrize("harness", ["copilot"], indirect=True)
@pytest.mark.parametrize(
    ("own_files", "copies"),
    [
        ({}, 1),
        ({"src/AGENTS.md": "OWN-TEXT\n"}, 2),
        ({".github/instructions/own.instructions.md": page("OWN-TEXT\n", applyTo="**/*.py")}, 2),
    ],
)
def test_a_read_after_a_write_repeats_a_rule_only_to_save_the_users_own(
    harness, project, corpus, own_files, copies
):
    project.write(
        {"src/old.py": "OLD-TEXT made-up-value-1\n", ".env": "TOKEN=made-up-value-1\n", **own_files}
    )
    source = {
        "rules/source.md": page("SOURCE-RULE\n", paths=["src/**"]),
        "corpus.toml": 'secrets.files = ".env"',
    }
    project.install(corpus(RULES | source))

    transcript = harness.run(project.root, Write("new.py", "one\n"), Read("src/old.py"), Read("src/old.py"))

    assert transcript.last.count("PYTHON-RULE") == copies
    assert transcript.last.count("OWN-TEXT") == len(own_files)
    assert transcript.last.count("OLD-TEXT [secret:TOKEN]") == 2
    assert_once(transcript.last, "SOURCE-RULE")
