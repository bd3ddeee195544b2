"""The core reports each item that a harness neither delivers nor explains, and knows which file carries which."""

import pytest

from support import FIXTURES, HARNESSES, cli, page, skill

SOURCE = {
    **skill("s"),
    "rules/r.md": "The rule.\n",
    "agents/a.md": "The agent.\n",
    "corpus.toml": '[mcp.m]\ncommand = "server"\n',
}
UNEXPLAINED = "not delivered, and the plugin does not say why"
LIVING = {
    "rules/api/rules.md": page("Living.\n", kind="rules", paths="api/**"),
    "rules/py.md": page(paths="*.py"),
}


def plugin(*lines):
    body = "".join(f"    {line}\n" for line in lines)
    return f"from skillkit import *\n\n@hookimpl\ndef skillkit_render(request):\n{body}"


def unexplained(report):
    return [(note["harness"], note["item"]) for note in report["notes"] if note["message"] == UNEXPLAINED]


@pytest.mark.parametrize(
    "rules",
    [
        'yield from request.instructions("TOY.md")',
        'yield from (File(f".toy/{r.name}", r.body, carries=[r.id]) for r in request.rules)',
        'yield from (File(f".toy/{r.name}", r.body) for r in request.rules)',
        'yield File(".toy/all", "".join(r.body for r in request.rules))',
        'yield Entry("toy.json", ("rules",), [r.body for r in request.rules])',
    ],
)
def test_a_plugin_that_renders_only_rules(project, corpus, add_plugin, rules):
    add_plugin("toy", plugin(rules))

    output = project.install(corpus(SOURCE), harnesses="toy").out

    assert "Installed 1 rule for toy." in output
    assert f"toy: {UNEXPLAINED} (agent/a, skill/s, mcp/m)" in output


def test_another_harness_does_not_cover_for_it(project, corpus, add_plugin):
    add_plugin("toy", plugin('yield from request.instructions("TOY.md")'))
    report = project.install(corpus(SOURCE), "--json", harnesses="pi,toy").json
    assert unexplained(report) == [("toy", "agent/a"), ("toy", "skill/s"), ("toy", "mcp/m")]


@pytest.mark.parametrize(
    ("note", "is_explained"),
    [
        ('yield from (Note("no room", a.id) for a in request.agents)', True),
        ('yield from [Note("no agents here")] if request.agents else []', True),
        ('yield Note("agents are not delivered")', False),
    ],
)
def test_a_note_explains_an_item_if_it_is_about_that_item(project, corpus, add_plugin, note, is_explained):
    add_plugin("toy", plugin(note))
    output = project.install(corpus({"agents/a.md": "The agent.\n"}), harnesses="toy").out
    assert "Installed no items for toy." in output
    assert (UNEXPLAINED not in output) == is_explained


def test_the_runtime_carries_scoped_rules_only_if_asked(project, corpus, add_plugin):
    add_plugin("toy", plugin("yield from request.runtime(rules=False).files()"))
    report = project.install(corpus(LIVING), "--json", harnesses="toy").json
    assert unexplained(report) == [("toy", "rule/py")]


@pytest.mark.parametrize("harnesses", [*HARNESSES, "all", "agents,pi"])
@pytest.mark.parametrize("target", ["project", "user", "package"])
def test_our_plugins_account_for_every_item(project, home, harnesses, target):
    arguments = {
        "project": ["-C", project.root, "install"],
        "user": ["install", "--user"],
        "package": ["pack", "--out", project.root],
    }
    assert (
        unexplained(cli(*arguments[target], FIXTURES / "every-kind", "--harnesses", harnesses, "--json").json)
        == []
    )


@pytest.mark.parametrize(("has_runtime", "files"), [(True, ["py"]), (False, ["api-rules", "py"])])
def test_a_plugin_need_not_know_of_living_rules(project, corpus, add_plugin, has_runtime, files):
    rules = 'yield from (File(f".toy/{rule.name}", rule.body) for rule in request.scoped_rules)'
    add_plugin("toy", plugin(rules, f"if {has_runtime}: yield from request.runtime(rules=False).files()"))

    assert "Installed 2 rules for toy." in project.install(corpus(LIVING), harnesses="toy").out

    assert sorted(path.name for path in (project / ".toy").iterdir()) == files


READS = """
from skillkit import Harness
from skillkit.declarative import Agents, Declaration

skillkit_declaration = Declaration(
    Harness("Toy", folder={folder!r}, also_reads=[{other!r}]), project=[Agents("{{folder}}/agents/{{name}}.md")]
)
"""


def test_an_item_that_a_harness_finds_in_anothers_folder_is_not_written_again(project, corpus, add_plugin):
    add_plugin("toy", READS.format(folder=".toy", other=".pi/agents"))
    report = project.install(corpus({"agents/a.md": "The agent.\n"}), "--json", harnesses="pi,toy").json
    assert (unexplained(report), (project / ".toy").exists()) == ([], False)

    project.install(harnesses="toy")
    assert (project / ".toy/agents/a.md").exists()


def test_two_harnesses_that_read_each_other_keep_one_copy(project, corpus, add_plugin):
    add_plugin("one", READS.format(folder=".one", other=".two/agents"))
    add_plugin("two", READS.format(folder=".two", other=".one/agents"))
    project.install(corpus({"agents/a.md": "The agent.\n"}), harnesses="one,two")
    assert [path for path in project.snapshot() if path.endswith("a.md")] == [".two/agents/a.md"]


@pytest.mark.parametrize("carries", ["[a.id]", "()"])
def test_adopt_finds_an_item_whatever_its_file_is_called(project, corpus, add_plugin, carries):
    add_plugin(
        "toy",
        plugin(
            f'yield from (File(f".toy/rules/x-{{a.name}}.md", a.body, carries={carries}) for a in request.agents)'
        ),
    )
    project.install(corpus({"agents/a.md": "The agent.\n", "rules/x-a.md": "The rule.\n"}), harnesses="toy")
    project.write({".toy/rules/x-a.md": "The better agent.\n"})

    project.run("adopt", ".toy/rules/x-a.md")

    assert project.text(".skillkit/agents/a.md").endswith("The better agent.\n")
    assert not (project / ".skillkit/rules").exists()
    project.run("status", "--check")


def test_adopt_tells_a_renamed_command_from_the_skill_that_has_its_name(project, corpus):
    project.install(corpus({**skill("go"), "commands/go.md": "Run.\n"}), harnesses="codex")
    path = ".codex/skills/go-command/SKILL.md"
    project.write({path: project.text(path).replace("\nRun.", "\nWalk.")})

    project.run("adopt", path)

    assert project.text(".skillkit/commands/go.md").endswith("Walk.\n")


def test_adopt_finds_a_rule_in_a_file_that_holds_several(project, corpus):
    project.write({"CLAUDE.md": "Mine.\n", "AGENTS.override.md": "Mine too.\n"})
    project.install(corpus({"rules/a.md": "First.\n", "rules/b.md": "Second.\n"}), harnesses="opencode,pi")
    path = ".skillkit/managed/pi/always-on.md"
    project.write({path: project.text(path).replace("Second.", "Better.")})

    project.run("adopt", path)

    assert [p.name for p in (project / ".skillkit/rules").iterdir()] == ["b.md"]
    project.run("status", "--check")
