"""What `doctor` says of the tools that read `AGENTS.md` and `.agents/skills`."""

import pytest

from skillkit._read.dialects.open_tools import OPEN_TOOLS
from support import skill
from support.manual import table_under
from support.pins import WITHOUT_PLUGIN, pins_of
from support.sample import SAMPLE

MISSES = "it misses 1 agent, 1 command, 1 guard"
CLINE_PLUGIN = """
from skillkit import Harness
from skillkit.declarative import Declaration, Skills

skillkit_declaration = Declaration(Harness("Cline", folder=".cline"), signs_of_use=[".clinerules"], project=[Skills()])
"""


def findings_on(project, *titles):
    findings = project.run("doctor", "--json").json["findings"]
    assert not [finding for finding in findings if "no plugin serves it" in finding["message"]]
    found = [finding for title in titles for finding in findings if finding["message"].startswith(title)]
    assert len(found) == len(titles)
    return found


def finding_on(project, title):
    return findings_on(project, title)[0]


def test_each_tool_is_recognised(project, corpus, home):
    project.write({f"{tool.signs[0]}/rules/mine.md": "Mine.\n" for tool in OPEN_TOOLS})
    project.install(corpus(SAMPLE), harnesses="agents")
    for finding in findings_on(project, *(tool.title for tool in OPEN_TOOLS)):
        message = finding["message"]
        assert message.endswith(
            "it gets 1 rule, 2 scoped rules, 2 skills; it misses 1 agent, 1 command, 1 guard"
        )
        assert ("(probed)" in message) == message.startswith(("Cline", "Kilo"))


def test_the_remedy_brings_the_rules(project, corpus, home):
    project.write({".kilo/kilo.json": "{}", "CLAUDE.md": "Mine.\n"})
    project.install(corpus(SAMPLE), harnesses="claude")
    finding = finding_on(project, "Kilo")
    assert finding["message"].endswith(f"it gets 2 skills; {MISSES}, 1 rule, 2 scoped rules")
    assert "add `agents`" in finding["remedy"]

    project.install(harnesses="claude,agents")
    assert f"it gets 1 rule, 2 skills; {MISSES}, 2 scoped rules" in finding_on(project, "Kilo")["message"]


def test_a_file_that_hides_agents_md_is_named(project, corpus, home):
    project.write({".zed/settings.json": "{}", ".cursorrules": "Mine.\n"})
    project.install(corpus(SAMPLE), harnesses="agents")
    finding = finding_on(project, "Zed")
    assert f"it gets 2 skills; {MISSES}, 1 rule" in finding["message"]
    assert "while .cursorrules exists" in finding["remedy"]


def test_missing_nothing_is_no_warning(project, corpus, home):
    project.write({".goosehints": "Mine.\n"})
    project.install(corpus(skill("tidy")), harnesses="agents")
    finding = finding_on(project, "Goose")
    assert finding["message"].endswith("it gets 1 skill; it misses nothing")
    assert finding["severity"] == "note"


def test_a_project_that_skillkit_does_not_manage(project, home):
    shared = {f".agents/{path}": text for path, text in skill("shared").items()}
    codex = {f".codex/{path}": text for path, text in skill("private").items()}
    project.write({".windsurfrules": "Mine.\n", **shared, **codex})
    assert finding_on(project, "Windsurf")["message"].endswith("it gets 1 skill; it misses 1 skill")


def test_a_tool_with_a_plugin_is_left_to_it(project, home, add_plugin):
    add_plugin("cline", CLINE_PLUGIN)
    project.write({".clinerules": "Mine.\n"})
    project.install(harnesses="agents")
    report = project.run("doctor").out
    assert "cline is in use here, but nothing is installed for it" in report
    assert "Cline is in use" not in report


@pytest.mark.parametrize("tool", OPEN_TOOLS, ids=lambda tool: tool.title)
def test_the_manual_lists_it_as_probed_only_if_the_tests_run_it(tool):
    rows = table_under("harnesses", "Tools without a plugin")
    assert list(rows) == [tool.title for tool in OPEN_TOOLS]
    row, name = rows[tool.title], tool.title.lower()
    assert tool.is_probed == (name in WITHOUT_PLUGIN)
    assert row["Evidence"] == (
        f"probed, {''.join(pins_of(name).values())}" if tool.is_probed else "docs only"
    )
    assert row["Recognised by"] == ", ".join(f"`{sign}`" for sign in tool.signs)
    assert row["Limit"].startswith(tool.limit)
