"""Layouts beyond the conformance test's: other instruction files, a lone harness, a user's folders."""

import pytest

from skillkit.headless import Read, Write
from support import Project
from support.sample import (
    HINT,
    SAMPLE,
    SOURCE_FILES,
    assert_absent,
    assert_greeted,
    assert_once,
    counts,
)

OWN = "OWN-TEXT\n"
CONFIG_VARIABLE = {
    "claude": "CLAUDE_CONFIG_DIR",
    "codex": "CODEX_HOME",
    "copilot": "COPILOT_HOME",
    "opencode": "OPENCODE_CONFIG_DIR",
    "pi": "PI_CODING_AGENT_DIR",
}


def assert_rule_joins(harness, project, corpus, own_copies=1):
    """`own_copies` is how often the harness sends the user's text without skillkit."""
    project.install(corpus(SAMPLE))

    sent = counts(harness.run(project.root).first, "UNIVERSAL-RULE", "OWN-TEXT")

    assert sent == {"UNIVERSAL-RULE": 1, "OWN-TEXT": own_copies}


def assert_sample_arrives(harness, project, **options):
    project.write(SOURCE_FILES)

    transcript = harness.run(
        project.root,
        Read("src/one.py"),
        Read("src/two.py"),
        Write("db/one.sql", "one\n"),
        Write("generated/api.txt", "edited\n"),
        command="greet",
        prompt="dear world",
        **options,
    )

    assert_once(transcript.first, "UNIVERSAL-RULE", "SKILL-DESCRIPTION", "AGENT-DESCRIPTION")
    assert_greeted(harness, transcript.first, "dear world")
    assert_absent(transcript.first, "PYTHON-RULE", "HIDDEN-DESCRIPTION")
    assert_once(transcript.last, "PYTHON-RULE", HINT, "GUARD-MESSAGE")


def test_only_claude_md(harness, project, corpus):
    project.write({"CLAUDE.md": OWN})

    assert_rule_joins(harness, project, corpus, own_copies=0 if harness.name == "codex" else 1)


def test_claude_md_that_imports_agents_md(harness, project, corpus):
    project.write({"AGENTS.md": OWN, "CLAUDE.md": "@AGENTS.md\n"})

    assert_rule_joins(harness, project, corpus, own_copies=2 if harness.name == "copilot" else 1)


def test_claude_md_that_links_to_agents_md(harness, project, corpus):
    project.write({"AGENTS.md": OWN})
    (project / "CLAUDE.md").symlink_to("AGENTS.md")

    assert_rule_joins(harness, project, corpus)


def test_identical_agents_md_and_claude_md(harness, project, corpus):
    project.write({"AGENTS.md": OWN, "CLAUDE.md": OWN})

    assert_rule_joins(harness, project, corpus)


@pytest.mark.harness
def test_claude_local_md_with_and_without_its_owner(harnesses, project, corpus):
    project.write({"CLAUDE.local.md": OWN})
    assert_rule_joins(harnesses["claude"], project, corpus)

    (project / "CLAUDE.local.md").unlink()  # as in a teammate's clone

    project.run("status", "--check")
    assert_once(harnesses["claude"].run(project.root).first, "UNIVERSAL-RULE")


@pytest.mark.harness
def test_an_untrusted_copilot_still_gets_a_scoped_rule_on_a_read(harnesses, project, corpus):
    project.write(SOURCE_FILES)
    project.install(corpus(SAMPLE))

    transcript = harnesses["copilot"].run(project.root, Read("src/one.py"), trusted=False)

    assert_absent(transcript.first, "PYTHON-RULE")
    assert_once(transcript.last, "PYTHON-RULE")


def test_a_harness_chosen_alone(harness, project, corpus):
    project.install(corpus(SAMPLE), harnesses=harness.name)

    assert_sample_arrives(harness, project)


@pytest.mark.parametrize("is_moved", [False, True], ids=["default-folder", "config-variable"])
def test_a_user_install(harness, project, corpus, harness_home, tmp_path, is_moved):
    env = {CONFIG_VARIABLE[harness.name]: str(harness_home / "moved config")} if is_moved else {}
    with pytest.MonkeyPatch.context() as installer:
        for name in (*CONFIG_VARIABLE.values(), "XDG_CONFIG_HOME"):
            installer.delenv(name, raising=False)
        for name, value in {"HOME": str(harness_home), **env}.items():
            installer.setenv(name, value)
        Project(tmp_path).install(corpus(SAMPLE), "--user")

    assert_sample_arrives(harness, project, home=harness_home, env=env)
