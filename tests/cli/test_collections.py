"""Any collection works as it is."""

import pytest

import skillkit
from support import page, skill

SKILL = page(description="About.")


def ids(source, **options):
    return {item.id for item in skillkit.load(source, **options).items}


@pytest.mark.parametrize(
    "folder",
    [
        "skills",
        "skills/writing/long",
        "skills/.curated",
        "",
        ".ai/skills",
        ".cratis/ai/skills",
        ".claude/skills",
    ],
)
def test_skills_are_found_wherever_they_lie(corpus, folder):
    assert ids(corpus({f"{folder}/one/SKILL.md".lstrip("/"): SKILL})) == {"skill/one"}


@pytest.mark.parametrize(
    ("path", "id"),
    [
        (".ai/rules/a.md", "rule/a"),
        (".cratis/ai/prompts/a.prompt.md", "command/a"),
        (".claude/commands/git/a.md", "command/git-a"),
        (".github/instructions/a.b.instructions.md", "rule/a.b"),
        (".github/agents/a.agent.md", "agent/a"),
        (".cursor/rules/a.mdc", "rule/a"),
        (".opencode/command/a.md", "command/a"),
        (".pi/prompts/a.md", "command/a"),
        ("a.mdc", "rule/a"),
    ],
)
def test_other_items_are_found_in_each_dialect(corpus, path, id):
    assert ids(corpus({path: "Body.\n"})) == {id}


def test_native_dialects_are_normalised(corpus):
    agent = 'name = "a"\ndescription = "D."\ndeveloper_instructions = "Do."\nsandbox_mode = "read-only"'
    selection = skillkit.load(
        corpus({".claude/commands/c.md": "Take $0 and $1.", ".codex/agents/a.toml": agent})
    )
    assert selection.get("command", "c").body == "Take $1 and $2.\n"
    assert (selection.get("agent", "a").body, selection.get("agent", "a").is_read_only) == ("Do.\n", True)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("model =\xa0'x'", "a no-break space"),
        ("developer_instructions = ['Do.']", "`developer_instructions` must be text"),
        pytest.param("a." * 1000 + "a = 1", "a key of over 200 parts", id="long key"),
        pytest.param("a = " + "[" * 5000, "nested too deeply", id="too deep to read"),
        pytest.param("a = " + "[" * 400 + "]" * 400, "nested too deeply", id="too deep to write"),
    ],
)
def test_a_mistake_in_a_codex_agent_is_named(corpus, text, cause):
    with pytest.raises(skillkit.SkillkitError) as raised:
        skillkit.load(corpus({".codex/agents/a.toml": text}))
    (problem,) = raised.value.problems
    assert problem.path.endswith(".codex/agents/a.toml")
    assert cause in problem.message


def test_a_time_in_a_codex_agent_becomes_text(corpus):
    selection = skillkit.load(
        corpus({".codex/agents/a.toml": "developer_instructions = 'Do.'\nat = 07:32:00"})
    )
    assert selection.get("agent", "a").overrides["codex"] == {"at": "07:32:00"}


def test_a_single_skill_at_the_root_owns_its_folders(corpus):
    (item,) = skillkit.load(
        corpus({"SKILL.md": SKILL, "rules/a.md": "Part.", ".git/HEAD": ""}, "My-Skill")
    ).items
    assert (item.id, [file.path for file in item.files]) == ("skill/my-skill", ["rules/a.md"])


def test_templates_and_readmes_are_no_items(corpus):
    others = (
        "template/SKILL.md",
        "skills/_template/SKILL.md",
        "rules/README.md",
        "agents/readme.md",
        "README.md",
    )
    assert ids(corpus({**skill("real"), **dict.fromkeys(others, SKILL)})) == {"skill/real"}


def test_one_file_behind_several_links_is_one_item(corpus):
    source = corpus(
        {
            ".ai/skills/one/SKILL.md": SKILL,
            ".ai/rules/a.md": "A.",
            ".github/instructions/.keep": "",
            ".claude/.keep": "",
        }
    )
    (source / ".claude/skills").symlink_to("../.ai/skills")
    (source / ".github/instructions/other.instructions.md").symlink_to("../../.ai/rules/a.md")
    assert ids(source) == {"skill/one", "rule/a"}


def test_a_marketplace_gives_a_profile_for_each_plugin(project, corpus):
    source = corpus(
        {
            "plugins/web/skills/shared/SKILL.md": SKILL,
            "plugins/data/skills/shared/SKILL.md": SKILL,
            "plugins/web/agents/reviewer.md": "Web.",
            "plugins/data/agents/reviewer.md": "Data.",
            "plugins/data/commands/query.md": "Query.",
        }
    )
    assert "agent/reviewer as web-reviewer" in project.install(source).out
    assert project.items().keys() == {
        "skill/shared",
        "agent/web-reviewer",
        "agent/data-reviewer",
        "command/query",
    }
    assert ids(source, profiles=["web"]) == {"skill/shared", "agent/web-reviewer"}


def test_a_repository_can_be_its_own_source(project):
    project.write({**skill("s"), "rules/py.md": page(paths="*.py"), "commands/plan.md": "Plan."})
    project.install(".")
    project.run("status", "--check")
    assert project.items().keys() == {"skill/s", "rule/py", "command/plan"}
