"""What each harness is given. tests/harnesses shows that the real ones take it that way."""

import math
import re
import tomllib
from datetime import date
from itertools import combinations
from urllib.parse import unquote

import pytest

import skillkit
from skillkit.formats import toml_text
from support import HARNESSES, Project, page, real_corpus, skill

SUBSETS = [subset for size in range(1, len(HARNESSES) + 1) for subset in combinations(HARNESSES, size)]
# The folders that each harness reads and does not merge by name, from probes and, for Cursor, its docs.
READS = {
    "claude": ("AGENTS.md", ".claude/CLAUDE.md", ".claude/rules/", ".claude/commands/"),
    "codex": ("AGENTS.md", ".codex/skills/"),
    # A skill of its own hides the command of that name in .claude/commands.
    "copilot": ("AGENTS.md", ".claude/rules/", ".github/instructions/", ".github/skills/"),
    "cursor": ("AGENTS.md", ".cursor/rules/", ".cursor/skills/", ".codex/skills/"),
    "gemini": ("AGENTS.md", "GEMINI.md", ".gemini/skillkit-always.md", ".gemini/commands/"),
    "opencode": ("AGENTS.md", ".opencode/commands/"),
    "pi": ("AGENTS.md", ".pi/prompts/"),
    "qwen": ("AGENTS.md", "QWEN.md", ".qwen/rules/", ".qwen/commands/"),
}


def test_every_subset_of_harnesses_reads_each_item_once(project, corpus):
    source = corpus(
        {
            "rules/all.md": "UNIVERSAL\n",
            "rules/py.md": page("SCOPED\n", paths="*.py"),
            "commands/go.md": page("COMMAND\n", description="Go."),
        }
    )
    for subset in SUBSETS:
        changes = skillkit.plan(project.root, source, harnesses=subset).changes
        for harness in subset:
            read = b"".join(change.after.data for change in changes if change.path.startswith(READS[harness]))
            has_native_scoping = harness in ("claude", "copilot", "cursor", "qwen")
            counts = [read.count(marker) for marker in (b"UNIVERSAL", b"SCOPED", b"COMMAND")]
            assert counts == [1, has_native_scoping, 1], (subset, harness)


def test_a_skills_files_keep_their_bytes_and_run_bit(project, corpus):
    files = {"run.sh": b"#!/bin/sh\r\n", "data.bin": bytes(range(256)), "inner/notes.md": b"\xef\xbb\xbfraw"}
    source = corpus({**skill("tool"), **{f"skills/tool/{name}": data for name, data in files.items()}})
    (source / "skills/tool/run.sh").chmod(0o755)
    project.install(source)
    installed = project.snapshot()
    for name, data in files.items():
        assert installed[f".agents/skills/tool/{name}"] == (data, name == "run.sh")
    assert project.items().keys() == {"skill/tool"}


def test_a_hidden_skill_is_hidden_in_each_harnesses_way(project, corpus):
    own_settings = {"skills/quiet/agents/openai.yaml": "interface:\n  display_name: Quiet\n"}
    project.install(corpus({**skill("quiet", disable_model_invocation=True), **own_settings}))
    assert project.data(".agents/skills/quiet/SKILL.md")["disable-model-invocation"] is True
    settings = project.text(".agents/skills/quiet/agents/openai.yaml")
    assert settings == "interface:\n  display_name: Quiet\npolicy:\n  allow_implicit_invocation: false\n"
    assert project.data(".opencode/opencode.json")["permission"] == {"skill": {"quiet": "deny"}}


def test_an_on_request_rule_is_listed_and_not_inlined(project, corpus):
    project.install(
        corpus({"rules/sql.mdc": "---\ndescription: Writing SQL\nglobs:\nalwaysApply: false\n---\nBODY"})
    )
    assert "- `.skillkit/managed/rules/sql.md`: Writing SQL" in project.text("AGENTS.md")
    assert "BODY" not in project.text("AGENTS.md")
    assert project.text(".skillkit/managed/rules/sql.md") == "BODY\n"


class TestAgents:
    def tools(self, project):
        return (
            project.data(".claude/agents/a.md").get("tools"),
            project.data(".github/agents/a.agent.md").get("tools"),
            project.data(".opencode/agents/a.md").get("permission"),
            project.data(".pi/agents/a.md").get("tools"),
        )

    def test_tool_names_are_translated_and_widening_is_reported(self, project, corpus):
        report = project.install(corpus({"agents/a.md": page(tools="read, Bash, githubRepo")})).out
        read = {"*": "allow", "*.env": "ask", "*.env.*": "ask", "*.env.example": "allow"}
        permission = {"*": "deny", "read": read, "bash": "allow"}
        assert self.tools(project) == (
            "Read, Bash",
            ["read", "execute"],
            permission,
            "read, bash, ext:skillkit-subagent",
        )
        assert "`githubRepo` has no equivalent" in report
        assert "codex, cursor: tool limits are not enforced" in report

    def test_no_tools_differs_from_no_list(self, project, corpus):
        project.install(corpus({"agents/a.md": page(tools=[])}))
        assert self.tools(project) == ([], [], {"*": "deny"}, "ext:skillkit-subagent")
        project.install(corpus({"agents/a.md": page(description="Any.")}))
        assert self.tools(project) == (None, None, None, None)

    @pytest.mark.parametrize(
        "fields", [{"disallowedTools": "Bash"}, {"tools": {"bash": False}}, {"permission": {"bash": "deny"}}]
    )
    def test_a_denial_holds_everywhere(self, project, corpus, fields):
        project.install(corpus({"agents/a.md": page(**fields)}))
        _, copilot, opencode, pi = self.tools(project)
        assert project.data(".claude/agents/a.md")["disallowedTools"] == "Bash"
        assert ("read" in copilot, "execute" in copilot) == (True, False)
        assert (opencode, pi) == ({"bash": "deny"}, "read, grep, find, ls, edit, write")

    def test_each_harness_takes_the_first_model_that_it_can(self, project, corpus):
        project.install(
            corpus({"agents/a.md": page(model=["GPT-5.5 (copilot)", "Claude Sonnet 4.5", "local/small"])})
        )
        assert project.data(".claude/agents/a.md")["model"] == "claude-sonnet-4-5"
        assert project.data(".codex/agents/a.toml")["model"] == "gpt-5.5"
        assert project.data(".opencode/agents/a.md")["model"] == "local/small"
        assert "model" not in project.data(".github/agents/a.agent.md")

    def test_overrides_reach_only_their_harness(self, project, corpus):
        agent = page(
            model="sonnet", color="blue", harnesses={"opencode": {"model": "x/y", "temperature": 0.1}}
        )
        project.install(corpus({"agents/a.md": agent}))
        expected = {"description": "Body.", "mode": "subagent", "model": "x/y", "temperature": 0.1}
        assert project.data(".opencode/agents/a.md") == expected
        assert project.data(".claude/agents/a.md") == {
            "name": "a",
            "description": "Body.",
            "model": "sonnet",
            "color": "blue",
        }


def test_placeholders_are_respelt(project, corpus):
    project.install(corpus({"commands/go.md": "First $1, then $2, of $ARGUMENTS.\n"}))
    assert project.body(".claude/commands/go.md") == "First $0, then $1, of $ARGUMENTS.\n"
    assert project.body(".pi/prompts/go.md") == "First $1, then $2, of $ARGUMENTS.\n"
    assert "$" not in project.body(".codex/skills/go/SKILL.md")


def test_a_command_gives_way_to_a_skill_or_a_builtin_and_says_so(project, corpus):
    report = project.install(
        corpus({**skill("ship"), "commands/ship.md": "Ship.\n", "commands/tree.md": "Tree.\n"})
    ).out
    assert {path.stem for path in (project / ".claude/commands").iterdir()} == {"ship-command", "tree"}
    assert {path.stem for path in (project / ".pi/prompts").iterdir()} == {"ship-command", "tree-command"}
    assert "ship as ship-command" in report
    assert re.search(r"  pi: renamed.*tree as tree-command", report)


@pytest.mark.parametrize(
    "text", ['a: "b" #c', "yes", "1e3", "'''\"\"\"\\", "- [x]\n---\nb: c", "é\u2028\x7f"]
)
def test_text_stays_text(project, corpus, text):
    project.install(corpus({**skill("s", description=text), "agents/a.md": page(description=text)}))
    for path in (".agents/skills/s/SKILL.md", ".codex/agents/a.toml", ".opencode/agents/a.md"):
        assert project.data(path)["description"] == text


def dead_links(project):
    return {
        (path.name, target)
        for path in project.root.rglob("*.md*")
        for target in re.findall(
            r"\]\((\.{1,2}/[^)#]+\.md)", re.sub(r"(?s)```.*?```|`.*?`", "", path.read_text("utf-8"))
        )
        if not (path.parent / unquote(target)).exists()
    }


def test_links_between_items_resolve_where_they_land(project, corpus):
    files = {
        "skills/group/s/SKILL.md": page(
            "[r](../../../rules/py.instructions.md#top) [own](./ref.md)\n", description="S."
        ),
        "skills/group/s/ref.md": "Ref.\n",
        "rules/py.instructions.md": page(
            "[s](../skills/group/s/ref.md) `[code](./all.md)`\n", applyTo="*.py"
        ),
        "rules/all.md": "[agent](../agents/a.agent.md) [py](./py.instructions.md)\n",
        "agents/a.agent.md": page("[command](../prompts/c.prompt.md)\n", description="A."),
        "prompts/c.prompt.md": page("[skill](../skills/group/s/SKILL.md)\n", description="C."),
    }
    project.install(corpus(files))
    assert dead_links(project) == set()
    assert "(../../../.skillkit/managed/rules/py.md#top)" in project.text(".claude/skills/s/SKILL.md")
    assert "`[code](./all.md)`" in project.text(".claude/rules/py.md")


def test_no_link_of_the_real_corpus_dies(project):
    source = real_corpus("cratis")
    project.install(source)
    assert {target for _, target in dead_links(project)} <= {
        target for _, target in dead_links(Project(source))
    }


def test_mcp_references_are_translated_and_never_resolved(project, corpus, monkeypatch):
    monkeypatch.setenv("TOKEN", "s3cret")
    manifest = """
        [mcp.local]
        command = "server"
        env = { TOKEN = "${TOKEN}", MODE = "fast" }
        [mcp.remote]
        url = "https://example.invalid/mcp"
        headers = { Authorization = "Bearer ${TOKEN}" }
    """
    project.install(corpus({"corpus.toml": manifest}))
    assert "s3cret" not in str(project.snapshot())
    assert project.data(".mcp.json")["mcpServers"]["local"]["env"]["TOKEN"] == "${TOKEN}"
    assert project.data(".cursor/mcp.json")["mcpServers"]["local"]["env"]["TOKEN"] == "${env:TOKEN}"
    assert project.data(".opencode/opencode.json")["mcp"]["remote"]["headers"] == {
        "Authorization": "Bearer {env:TOKEN}"
    }
    assert project.data(".codex/config.toml")["mcp_servers"] == {
        "local": {"command": "server", "env": {"MODE": "fast"}, "env_vars": ["TOKEN"]},
        "remote": {"url": "https://example.invalid/mcp", "bearer_token_env_var": "TOKEN"},
    }


def test_toml_holds_any_value_that_an_author_can_give(project, corpus):
    agent = 'description = "A."\ndeveloper_instructions = "Act."\nsince = 2026-01-02\n'
    project.install(corpus({".codex/agents/a.toml": agent}), harnesses="codex")
    assert str(project.data(".codex/agents/a.toml")["since"]) == "2026-01-02"

    values = tomllib.loads(toml_text({"n": math.nan, "d": date(2026, 1, 2), "t": {"x": [-math.inf, None]}}))
    assert math.isnan(values.pop("n"))
    assert values == {"d": date(2026, 1, 2), "t": {"x": [-math.inf]}}
