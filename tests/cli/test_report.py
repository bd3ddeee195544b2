"""The first minutes, and a report that fits a screen."""

import os
import subprocess

import pytest

from support import HARNESSES, SKILLKIT, commit, page, skill, write

pytestmark = pytest.mark.usefixtures("home")
NOISY = {
    f"agents/a{n}.md": page(description="A.", tools=f"Read, odd{n}", **{f"key{n}": 1}) for n in range(30)
}
COMMAND_FILES = {
    "gemini": ".gemini/commands/{}.toml",
    "qwen": ".qwen/commands/{}.md",
    "claude": ".claude/commands/{}.md",
    "codex": ".codex/skills/{}/SKILL.md",
    "copilot": ".github/skills/{}/SKILL.md",
    "cursor": ".cursor/skills/{}/SKILL.md",
    "opencode": ".opencode/commands/{}.md",
    "pi": ".pi/prompts/{}.md",
}


def test_init_makes_an_empty_selection_for_the_harnesses_in_use(project):
    project.write({"CLAUDE.md": "Ours.\n"})
    before = project.snapshot()
    project.run("init")
    project.run("install")

    assert project.data("skillkit.toml") == {"format": 1, "sources": [], "harnesses": ["claude"]}
    assert project.items() == {}
    assert "already there" in project.run("init", "--harnesses", "pi").out
    project.run("uninstall")
    assert project.snapshot() == before


def test_a_bare_install_says_what_it_did(project):
    report = project.install(harnesses="pi").out
    for text in (
        "built-in starter",
        "continuity",
        "/set-plan",
        "Commit these",
        ".pi .skillkit skillkit.lock",
    ):
        assert text in report
    assert "starter" not in project.run("install").out


@pytest.mark.parametrize("harness", HARNESSES)
def test_the_starters_commands_have_one_name_and_keep_their_old_ones(harness, project):
    assert "renamed" not in project.install(harnesses=harness).out
    old = "plan" if harness in ("codex", "opencode", "pi") else "plan-command"
    for name in ("set-plan", old):
        assert "Plan this task" in project.text(COMMAND_FILES[harness].format(name))
    assert (project / COMMAND_FILES[harness].format("set-focus")).exists()


def test_help_shows_the_forms_of_a_source(project):
    text = project.run("install", "--help").out
    assert all(form in text for form in ("owner/repo@^1.2", "URL//sub#ref", "./folder"))


def test_many_notes_are_counted_and_the_flag_lists_them(project, corpus):
    source = corpus(NOISY | {"stray.txt": ""})
    report = project.install(source).text

    assert len(report.splitlines()) <= 24
    assert "stray.txt" in report
    assert "more notes; --verbose" in report
    for command in ("install", "status"):
        assert all(f"`odd{n}`" in project.run(command, "--verbose").out for n in (0, 29))


def test_only_new_notes_and_steps_are_shown(project, corpus):
    source = corpus(
        {"agents/a.md": page(description="A.", tools="odd"), "corpus.toml": '[mcp.a]\ncommand = "a"\n'}
    )
    assert "added: agent/a, mcp/a" in project.install(source, "--dry-run").out
    first = project.install(source).out
    assert all(text in first for text in ("`odd`", "trust the project"))

    corpus({"agents/b.md": page(description="B.", tools="strange")})
    second = project.run("install").out
    assert "`strange`" in second
    assert [text for text in ("`odd`", "trust the") if text in second] == []
    assert second.split("To take effect:\n")[1].startswith("  gemini: accept the agents when asked\nNotes")

    corpus({"corpus.toml": '[mcp.a]\ncommand = "a"\n[mcp.b]\ncommand = "b"\n'})
    third = project.run("install").out
    assert ("approve the project's MCP servers" in third, "trust the project" in third) == (True, False)


def test_a_slow_fetch_shows_its_progress(project, corpus, tmp_path, monkeypatch):
    source = corpus(skill("a"))
    commit(source)
    real_git = subprocess.check_output(["sh", "-c", "command -v git"], text=True).strip()
    meter = "sleep 1.1; printf 'Receiving objects:  50%% (1/2)\\r' >&2"
    tools = write(
        tmp_path / "bin",
        {"git": f'#!/bin/sh\ncase " $* " in *" fetch "*) {meter};; esac\nexec {real_git} "$@"\n'},
    )
    (tools / "git").chmod(0o755)
    monkeypatch.setenv("PATH", str(tools), prepend=os.pathsep)
    assert "Receiving objects:  50% (1/2)" in project.install(source.as_uri()).err


@pytest.mark.parametrize(
    "arguments", [["list"], ["list", "--json"], ["show", "starter"], ["status"], ["--help"]]
)
def test_a_closed_pipe_prints_no_traceback(arguments, project):
    project.install(harnesses="pi")
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*SKILLKIT, *arguments], cwd=project.root, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert done.stderr == b""


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("commands/c.md", {}, {"aliases": ["cc"]}),
        ("commands/c.md", {"aliases": ["cc"]}, {"aliases": ["dd"]}),
        ("rules/c.md", {"paths": "*.py"}, {"paths": "*.py", "before_write": False}),
    ],
)
def test_a_change_to_one_key_is_reported(project, corpus, path, before, after):
    source = corpus({path: page(description="C.", **before)})
    project.install(source, harnesses="claude")
    (source / path).write_text(page(description="C.", **after))
    assert "changed: " in project.run("install").out
