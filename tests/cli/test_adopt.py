"""Adopting a repository's own files, and edits to ours."""

import pytest

from support import page, skill

HAND_MADE = {
    "AGENTS.md": "For all.\n",
    "CLAUDE.md": "House style.\n",
    ".github/copilot-instructions.md": "House style.\r\n",
    ".claude/settings.json": '{"model": "opus"}',
    ".claude/skills/deploy/SKILL.md": page("See [py](../../rules/python.md).\n", description="Deploys."),
    ".claude/skills/deploy/run.sh": "#!/bin/sh\n",
    ".claude/rules/python.md": page("Use types.\n", paths=["**/*.py"]),
    ".cursor/rules/python.mdc": "---\ndescription: Python\nglobs: *.py\nalwaysApply: false\n---\nUse types.\n",
    ".claude/rules/tests.md": page("Use pytest.\n", paths="tests/**"),
    ".github/instructions/tests.instructions.md": page("Use unittest.\n", applyTo="tests/**"),
    ".claude/commands/fix.md": page("Fix $0.\n", description="Fixes."),
    ".github/agents/critic.agent.md": page("Criticise.\n", description="Critic.", tools=["read"]),
    ".github/workflows/ci.yml": "on: push\n",
    ".windsurf/rules/theirs.md": "Not ours to take.\n",
}


def test_a_dry_run_writes_nothing(project):
    project.write(HAND_MADE)
    before = project.snapshot()
    assert "Would adopt .skillkit/rules/python.md" in project.run("adopt", "--dry-run").out
    assert project.snapshot() == before


def test_hand_made_files_become_the_corpus_and_reach_all_harnesses(project):
    project.write(HAND_MADE)
    (project / ".claude/skills/deploy/run.sh").chmod(0o755)
    report = project.run("adopt", "--json").json
    project.run("status", "--check")
    assert report["adopted"][".skillkit/rules/python.md"] == [
        ".claude/rules/python.md",
        ".cursor/rules/python.mdc",
    ]
    assert {"rule/tests as claude-tests", "rule/tests as github-tests"} <= {
        note["item"] for note in report["notes"]
    }
    contents = [value[0] for value in project.snapshot().values() if isinstance(value, tuple)]
    for name, text in HAND_MADE.items():
        assert any(content.startswith(text.encode()) for content in contents), name

    project.install()
    assert project.items().keys() == {
        *("skill/deploy", "agent/critic", "command/fix"),
        *("rule/python", "rule/claude-tests", "rule/github-tests", "rule/copilot-instructions"),
    }
    assert project.text("AGENTS.md").count("House style.") == 1
    assert project.body(".pi/prompts/fix.md") == "Fix $1.\n"
    assert project.data(".opencode/agents/critic.md")["permission"].keys() == {"*", "read"}
    assert project.snapshot()[".agents/skills/deploy/run.sh"] == (b"#!/bin/sh\n", True)
    assert "managed/rules/python.md" in project.text(".claude/skills/deploy/SKILL.md")
    assert not (project / ".github/instructions").exists()
    assert project.run("adopt", "--json").json["changes"] == []


@pytest.mark.parametrize(
    ("link", "target"), [(".claude/skills", "../.ai/skills"), (".agents/skills/s", "../../.ai/skills/s")]
)
def test_linked_layouts_are_adopted(project, link, target):
    project.write({".ai/skills/s/SKILL.md": page(description="S.")})
    (project / link).parent.mkdir(parents=True)
    (project / link).symlink_to(target)
    project.run("adopt", "--harnesses", "claude,pi")
    project.run("status", "--check")
    assert (project / ".claude/skills/s").resolve() == project / ".agents/skills/s"


def test_files_that_came_after_an_install_are_adopted(project):
    project.write({"CLAUDE.md": "Mine.\n", ".skillkit/rules/own.md": "Own.\n"})
    project.install()
    project.write({".claude/agents/late.md": page(description="Late.")})
    assert project.run("adopt", "--json").json["adopted"].keys() == {
        ".skillkit/agents/late.md",
        ".skillkit/rules/claude-instructions.md",
    }
    assert project.text(".skillkit/rules/claude-instructions.md") == "Mine.\n"
    project.run("status", "--check")


SOURCE = {
    **skill("s", "Old. [r](../../rules/py.md)\n"),
    "skills/s/notes.md": "Old.\n",
    "rules/a.md": "First.\n",
    "rules/b.md": "Old. [r](py.md)\nSecond.\n",
    "rules/py.md": page("Old.\n[a](a.md)\n", paths="*.py"),
    "agents/a.md": page("Old.\n", description="A.", tools="Read, Bash(git:*)", model="sonnet"),
    "commands/c.md": page("Take $1.\nOld.\n", description="C."),
}


@pytest.mark.parametrize(
    ("edited", "override", "elsewhere"),
    [
        (".claude/skills/s/SKILL.md", "skills/s/SKILL.md", ".agents/skills/s/SKILL.md"),
        (".agents/skills/s/notes.md", "skills/s/SKILL.md", ".claude/skills/s/notes.md"),
        (".cursor/rules/py.mdc", "rules/py.md", ".claude/rules/py.md"),
        ("AGENTS.md", "rules/b.md", ".skillkit/managed/rules/b.md"),
        (".codex/agents/a.toml", "agents/a.md", ".opencode/agents/a.md"),
        (".claude/commands/c.md", "commands/c.md", ".pi/prompts/c.md"),
        (".codex/skills/c/SKILL.md", "commands/c.md", ".claude/commands/c.md"),
    ],
)
def test_an_edit_becomes_an_override(project, corpus, edited, override, elsewhere):
    project.install(corpus(SOURCE))
    expected = {name: project.text(name).replace("Old.", "New.") for name in (edited, elsewhere)}
    project.write({edited: expected[edited]})
    assert list(project.run("adopt", edited, "--json").json["adopted"]) == [f".skillkit/{override}"]
    project.run("status", "--check")
    assert {name: project.text(name) for name in expected} == expected


def test_an_edit_to_native_frontmatter_stays_with_its_harness(project, corpus):
    project.install(corpus(SOURCE))
    project.write({".claude/agents/a.md": project.text(".claude/agents/a.md").replace("sonnet", "opus")})
    project.run("adopt", ".claude/agents/a.md")
    assert project.data(".skillkit/agents/a.md")["harnesses"] == {"claude": {"model": "opus"}}


def test_a_file_that_is_not_an_edit_is_refused(project, corpus):
    project.install(corpus(SOURCE))
    assert "is not an edited" in project.refuses("adopt", ".claude/agents/a.md", code=2)


@pytest.mark.parametrize("other", [".claude/agents/a.md", ".agents/skills/s/notes.md", "AGENTS.md"])
def test_one_edit_is_adopted_while_another_waits(project, corpus, other):
    project.install(corpus(SOURCE))
    edits = {path: project.text(path).replace("Old.", "New.") for path in (".claude/commands/c.md", other)}
    project.write(edits)

    assert "also edited" in project.run("adopt", ".claude/commands/c.md").out
    assert "New." in project.text(".pi/prompts/c.md")
    assert f"{other}: " in project.run("status", "--check", code=1).out
    project.run("adopt", other)

    project.run("status", "--check")
    assert {path: project.text(path) for path in edits} == edits


def test_a_second_edit_of_the_same_item_is_left_and_named(project, corpus):
    project.install(corpus(SOURCE))
    one, two = ".claude/commands/c.md", ".pi/prompts/c.md"
    project.write({one: project.text(one) + "One.\n", two: project.text(two) + "Two.\n"})
    assert "adopting it would replace this one" in project.run("adopt", one).out
    assert project.text(two).endswith("Two.\n")
    project.run("adopt", two)
    assert project.text(one).endswith("Two.\n")


@pytest.mark.parametrize("edited", [".claude/commands/git/sync.md", ".pi/prompts/git-sync.md"])
def test_an_edit_of_an_adopted_item_changes_only_what_was_edited(project, edited):
    path, fields = ".claude/commands/git/sync.md", {"description": "S.", "disallowed-tools": "Write"}
    project.write({path: page("Old.\n", **fields)})
    project.run("adopt", "--harnesses", "claude,pi")
    project.write({edited: project.text(edited).replace("Old.", "New.")})
    project.run("adopt", edited)
    assert (project.data(path), project.body(path)) == (fields, "New.\n")


def advice(project):
    doctor = project.run("doctor", "--harnesses", "cursor", code=None).text
    return [project.run("status").out, project.refuses("install"), doctor]


@pytest.mark.parametrize(
    ("path", "old", "can_be_adopted"),
    [
        (".claude/commands/c.md", "Old.", True),
        (".mcp.json", "serve", False),
        (".skillkit/managed/hook.py", "import", False),
        (".claude/commands/t.md", "Made", False),
    ],
)
def test_adopt_is_advised_only_where_it_works(project, corpus, path, old, can_be_adopted):
    project.write({".skillkit/commands/t.md": page("Made.\n", template=True)})
    project.install(corpus(SOURCE | {"corpus.toml": '[mcp.docs]\ncommand = "serve"\n'}))
    project.write({path: project.text(path).replace(f'"{old}"', '"new"').replace(f"{old} ", "new ")})
    project.write({path: project.text(path).replace(f"\n{old}", "\nNew")})

    assert ["adopt" in text.replace(str(project.root), "") for text in advice(project)] == [
        can_be_adopted
    ] * 3
    assert (project.run("adopt", path, code=None).code == 0) == can_be_adopted


def test_adopt_path_is_not_advised_before_the_first_install(project, corpus):
    project.write({".claude/commands/c.md": "Mine.\n"})
    assert "adopt PATH" not in project.refuses("install", corpus(SOURCE))
