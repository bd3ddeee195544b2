"""What skillkit asks on a terminal."""

import pytest

from support import skill
from support.terminal import BACKSPACE, CTRL_C, DOWN, ENTER, Terminal

pytestmark = pytest.mark.usefixtures("home")
LARGE = ("install", "acme/agent-kit", "--harnesses", "claude")


def test_a_large_source_opens_a_chooser_that_searches(project, agent_kit):
    terminal = Terminal(project, *LARGE)
    terminal.wait_for("skill/aws-alerts")
    assert "8 tokens  Set up alerts on AWS." in terminal.text

    terminal.press("spreadsheet")
    terminal.wait_for("skill/xlsx", without="skill/aws-alerts")
    terminal.press(" " + BACKSPACE * len("spreadsheet") + "reviewer")
    terminal.wait_for("agent/reviewer", without="skill/xlsx")
    terminal.press(" " + ENTER)

    assert terminal.finish() == 0
    assert project.items().keys() == {"skill/xlsx", "agent/reviewer", "skill/style-guide"}
    assert Terminal(project, "install").finish() == 0


def test_the_chooser_can_take_everything_or_be_left(project, agent_kit):
    terminal = Terminal(project, *LARGE)
    terminal.wait_for("everything")
    terminal.press(CTRL_C)
    assert terminal.finish() == 1
    assert project.snapshot() == {}

    terminal = Terminal(project, *LARGE)
    terminal.wait_for("everything")
    terminal.press(" " + ENTER)
    assert terminal.finish() == 0
    assert "picks" not in project.data("skillkit.toml")


def test_yes_skips_the_chooser(project, agent_kit):
    assert Terminal(project, *LARGE, "--yes").finish() == 0
    assert len(project.items()) == 28


def test_init_asks_with_the_harnesses_in_use_ticked(project):
    project.write({".pi/settings.json": "{}"})
    terminal = Terminal(project, "init")
    terminal.wait_for("Which harnesses")
    terminal.wait_for("Claude Code")
    rows = terminal.text.splitlines()[1:]
    terminal.press(DOWN * next(n for n, row in enumerate(rows) if "Claude Code" in row) + " " + ENTER)
    assert terminal.finish() == 0
    assert project.data("skillkit.toml") == {"format": 1, "sources": [], "harnesses": ["claude", "pi"]}


@pytest.mark.parametrize(
    ("arguments", "question"),
    [
        (["--only", "a"], "This removes skill/b."),
        (["--harnesses", "pi"], "This removes the files for claude."),
    ],
)
def test_a_removal_that_was_not_named_is_asked_about(arguments, question, project, corpus):
    project.install(corpus(skill("a") | skill("b")), harnesses="claude,pi")
    before = project.snapshot()
    for answer, code in (("n", 1), ("y", 0)):
        assert project.snapshot() == before
        terminal = Terminal(project, "install", *arguments)
        terminal.wait_for("Go on?")
        assert question in terminal.text
        terminal.press(answer + ENTER)
        assert terminal.finish() == code
    assert project.snapshot() != before


@pytest.mark.parametrize("arguments", [["skill/a"], ["--harnesses", "pi"], []])
def test_a_removal_that_was_named_is_not(arguments, project, corpus):
    project.install(corpus(skill("a") | skill("b")), harnesses="claude,pi")
    terminal = Terminal(project, "uninstall", *arguments)
    assert terminal.finish() == 0
    assert "removed" in terminal.text
