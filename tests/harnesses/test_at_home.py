"""Items in a harness's own format, in the real harnesses."""

import pytest

from skillkit.headless import CallMcp, Delegate, Read
from support import Project, checks, page, skill
from support.sample import assert_absent, assert_once

pytestmark = pytest.mark.harness

SCRIPT = "awk '{print $1}' costs $1.50"
AGENTS = {
    "claude": (".claude/agents/own.md", {"tools": "Read, NotebookEdit, SendMessage, Bash(git diff:*)"}),
    "copilot": (".github/agents/own.agent.md", {"tools": ["view", "githubRepo", "grep"]}),
    "opencode": (".opencode/agents/own.md", {"tools": {"write": False}, "permission": {"bash": {"rm *": "deny"}}}),
}  # fmt: skip


@pytest.mark.parametrize("name", AGENTS)
def test_an_agent_has_the_tools_that_it_has_without_skillkit(harnesses, project, corpus, tmp_path, name):
    path, fields = AGENTS[name]
    files = {path: page("OWN-BODY\n", name="own", description="Own.", **fields)}
    native = Project.create(tmp_path / "native")
    native.write(files)
    project.install(corpus(files))

    runs = [harnesses[name].run(place.root, Delegate("own", "OWN-TASK")) for place in (native, project)]

    expected, got = (run.children["own"][0] for run in runs)
    assert got.tools == expected.tools
    assert_once(got.text, "OWN-BODY")


def test_code_and_prices_in_claudes_command_reach_the_model_as_written(harness, project, corpus):
    project.install(corpus({".claude/commands/gone.md": page(f"Run {SCRIPT} for [$0].\n", description="D.")}))

    first = harness.run(project.root, command="gone", prompt="one two").first

    in_words = dict.fromkeys(("gemini", "qwen"), "<the first argument in: one two>")
    argument = {"codex": "<the first argument in the user's message>", **in_words}.get(harness.name, "one")
    assert_once(first, f"Run {SCRIPT} for [{argument}].")


def test_a_cursor_rule_waits_and_a_mended_skill_is_listed(harness, project, corpus):
    project.write({"one.txt": "one\n"})
    files = {
        "rules/any.mdc": "---\nglobs: **/*\nalwaysApply: false\n---\nANY-FILE-RULE\n",
        "rules/asked.mdc": "---\ndescription: ASKED-DESCRIPTION\n---\nASKED-RULE\n",
        **skill("loose", description="LOOSE-DESCRIPTION", user_invocable="true", argument_hint=["a", "b"]),
        "skills/loose/.ignore": "*.md\n",
    }
    project.install(corpus(files))

    transcript = harness.run(project.root, Read("one.txt"))

    assert_absent(transcript.first, "ANY-FILE-RULE")
    assert_once(transcript.last, "ANY-FILE-RULE", "ASKED-DESCRIPTION", "LOOSE-DESCRIPTION")
    assert_absent(transcript.last, "ASKED-RULE")


def test_pis_agents_get_the_mcp_tools_that_they_may_use(harnesses, project, corpus):
    limits = {
        "named": {"tools": "Read, mcp__echo__echo"},
        "server": {"tools": "echo/*", "extensions": "skillkit-guards"},
        "rest": {"disallowedTools": "Bash"},
        "denied": {"disallowedTools": "mcp__echo"},
        "reader": {"tools": "Read"},
    }
    files = {f"agents/{name}.md": page(description="D.", **fields) for name, fields in limits.items()}
    project.install(corpus(files | {"corpus.toml": checks.echo_server("x")}), harnesses="pi")
    call = CallMcp("echo", "echo", {"text": "hi"})

    transcript = harnesses["pi"].run(
        project.root, *(Delegate(name, f"TASK-{name}", [call]) for name in limits)
    )

    answered = [name for name in limits if "echo:hi" in transcript.children[name][-1].text]
    assert answered == ["named", "server", "rest"]
    assert set(transcript.children["named"][0].tools) == {"read", "mcp__echo__echo"}
