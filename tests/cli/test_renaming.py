"""What `[rename]` and `exclude` mean for the items that refer to an item, and for `uninstall`."""

import pytest

from support import page, skill

pytestmark = pytest.mark.usefixtures("home")
SERVERS = '[mcp.docs]\ncommand = "docs"\n[mcp.docs-more]\ncommand = "more"\n'
RENAME = '[rename]\n"skill/x" = "y"\n"mcp/docs" = "d2"\n'
AGENT = page(
    "Call mcp__docs__find on the docs.\n",
    description="Helps.",
    skills=["x"],
    tools=["Read", "mcp__docs__find", "mcp__docs-more__find"],
    disallowedTools=["mcp__docs__drop"],
)
KIT = {**skill("x"), "corpus.toml": SERVERS}


@pytest.mark.parametrize("folder", ["agents", ".claude/agents"])
def test_an_agent_follows_its_renamed_skill_and_server(project, corpus, folder):
    project.write({"skillkit.toml": RENAME})
    report = project.install(corpus({**KIT, f"{folder}/a.md": AGENT}), harnesses="claude,opencode").out

    fields = project.data(".claude/agents/a.md")
    assert "y" in fields["skills"]
    assert "mcp__d2__find" in fields["tools"]
    assert "mcp__docs-more__find" in fields["tools"]
    assert "mcp__d2__drop" in fields["disallowedTools"]
    assert "mcp__docs__" not in project.text(".claude/agents/a.md")
    assert "Call mcp__d2__find on the docs." in project.text(".claude/agents/a.md")
    assert "skills/y/SKILL.md" in project.text(".opencode/agents/a.md")
    assert "not selected" not in report


def test_each_spelling_of_a_server_follows_it(project, corpus):
    files = {
        ".opencode/agents/o.md": page(description="O.", permission={"docs_*": "deny"}),
        ".github/agents/g.agent.md": page(description="G.", tools=["docs/find", "read"]),
        **skill("s", allowed_tools="mcp__docs Bash(cat docs/a)"),
        "corpus.toml": SERVERS + '[permissions]\ndeny = ["mcp__docs__drop", "Read(docs/**)"]\n',
    }
    project.write({"skillkit.toml": '[rename]\n"mcp/docs" = "d2"\n'})
    project.install(corpus(files), harnesses="claude,copilot,opencode")

    assert project.data(".opencode/agents/o.md")["permission"] == {"d2_*": "deny"}
    assert project.data(".github/agents/g.agent.md")["tools"] == ["d2/find", "read"]
    assert project.data(".claude/skills/s/SKILL.md")["allowed-tools"] == "mcp__d2 Bash(cat docs/a)"
    denied = project.data(".claude/settings.json")["permissions"]["deny"]
    assert "mcp__d2__drop" in denied
    assert any("docs/**" in entry for entry in denied)


def test_a_name_means_the_item_in_the_agents_own_source(project, corpus):
    def source(name):
        agent = page(description="Helps.", skills=["x"])
        return corpus({**skill("x", f"From {name}.\n"), f"agents/{name}.md": agent}, name)

    project.write({"skillkit.toml": '[rename]\n"a:skill/x" = "y"\n'})
    project.install(source("a"), source("b"), harnesses="claude")
    assert [project.data(f".claude/agents/{name}.md")["skills"] for name in "ab"] == [["y"], ["x"]]


def test_the_projects_own_agent_follows_too(project, corpus):
    project.write({"skillkit.toml": RENAME, ".skillkit/agents/a.md": AGENT})
    project.install(corpus(KIT), harnesses="claude")
    assert project.data(".claude/agents/a.md")["skills"] == ["y"]


@pytest.mark.parametrize("id", ["skill/x", "mcp/docs"])
@pytest.mark.parametrize("options", [(), ("--only", "agent/a")])
def test_an_agent_that_loses_what_it_needs_is_named_once(project, corpus, id, options):
    project.write({"skillkit.toml": f'exclude = ["{id}"]\n'})
    report = project.install(corpus({**KIT, "agents/a.md": AGENT}), *options, harnesses="claude").out
    assert report.count("needs ") == report.count(f"needs {id}, which is") == 1


def test_a_name_that_no_source_has_may_be_the_users_own(project, corpus):
    assert "needs " not in project.install(corpus({"agents/a.md": AGENT}), harnesses="claude").out


class TestUninstallingOneOfTwoNamesakes:
    @pytest.fixture(autouse=True)
    def _installed(self, project, corpus):
        project.write({"skillkit.toml": '[rename]\n"a:skill/x" = "y"\n'})
        project.install(*(corpus(skill("x", f"From {name}.\n"), name) for name in "ab"), harnesses="claude")

    @pytest.mark.parametrize(("gone", "left", "selector"), [("y", "x", "a:skill/x"), ("x", "y", "b:skill/x")])
    def test_the_other_stays(self, project, gone, left, selector):
        project.run("uninstall", f"skill/{gone}")
        assert list(project.items()) == [f"skill/{left}"]
        assert project.data("skillkit.toml")["exclude"] == [selector]

    def test_an_override_goes_with_what_it_overrides(self, project):
        project.write({".skillkit/skills/x/SKILL.md": page("Ours.\n", name="x", description="Ours.")})
        project.run("install")
        project.run("uninstall", "skill/x")
        assert list(project.items()) == ["skill/y"]
