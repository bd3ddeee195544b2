"""A lived-in repository in its own harness, before and after `adopt`."""

import json
from pathlib import Path

import pytest

from skillkit.headless import CallMcp, Read, Write
from support import mcp_server, page
from support.sample import assert_absent, assert_once, counts

pytestmark = pytest.mark.harness

SERVER = {"command": "python3", "args": ["tools/server.py"], "env": {"ECHO_SECRET": "FROM-SETTINGS"}}
LOG = "echo ran >> ran.txt"
NESTED_HOOKS = {"hooks": {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": LOG}]}]}}
SHARED = "SHARED-PARAGRAPH is in both files.\n"
COMMON = {
    ".gitignore": "*.local.md\nran.txt\n",
    "tools/server.py": Path(mcp_server.__file__).read_bytes(),
    "web/a.ts": "a\n",
}


def skill_in(folder):
    return {f"{folder}/ship/SKILL.md": page("SKILL-BODY\n", name="ship", description="SKILL-ABOUT")}


LIVED_IN = {
    "claude": {
        **skill_in(".claude/skills"),
        "CLAUDE.md": f"TEAM-RULE\n\n{SHARED}",
        ".github/copilot-instructions.md": SHARED,
        ".claude/rules/me.local.md": "PERSONAL-RULE\n",
        ".claude/rules/web/types.md": page("SCOPED-RULE\n", paths=["**/*.ts"]),
        "web/.claude/rules/web.md": "NESTED-RULE\n",
        ".claude/agents/team/a.md": page("AGENT-BODY\n", name="critic", description="AGENT-ABOUT"),
        ".claude/commands/git/sync.md": page(
            "COMMAND-BODY $0\n", description="COMMAND-ABOUT", disallowed_tools="Write"
        ),
        ".claude/settings.json": json.dumps(NESTED_HOOKS),
        ".mcp.json": json.dumps({"mcpServers": {"docs": SERVER}}),
    },
    "codex": {
        **skill_in(".codex/skills"),
        "AGENTS.md": f"TEAM-RULE\n\n{SHARED}",
        "CLAUDE.md": SHARED,
        ".codex/agents/a.toml": 'name = "critic"\ndescription = "AGENT-ABOUT"\ndeveloper_instructions = "A."\n',
        ".codex/hooks.json": json.dumps(NESTED_HOOKS),
        ".codex/config.toml": '[mcp_servers.docs]\ncommand = "python3"\nargs = ["tools/server.py"]\n'
        'env = { ECHO_SECRET = "FROM-SETTINGS" }\n',
    },
    "copilot": {
        **skill_in(".github/skills"),
        ".github/copilot-instructions.md": f"TEAM-RULE\n\n{SHARED}",
        ".cursorrules": SHARED,
        ".github/instructions/web/ts.instructions.md": page("SCOPED-RULE\n", applyTo="**/*.ts"),
        ".github/agents/critic.agent.md": page("AGENT-BODY\n", description="AGENT-ABOUT"),
        ".github/hooks/log.json": json.dumps(
            {"version": 1, "hooks": {"userPromptSubmitted": [{"type": "command", "bash": LOG}]}}
        ),
        ".github/mcp.json": json.dumps({"mcpServers": {"docs": SERVER}}),
    },
    "gemini": {
        **skill_in(".gemini/skills"),
        "GEMINI.md": f"TEAM-RULE\n\n{SHARED}",
        "CLAUDE.md": SHARED,
        ".gemini/agents/critic.md": page("AGENT-BODY\n", name="critic", description="AGENT-ABOUT"),
        ".gemini/commands/git/sync.toml": 'description = "COMMAND-ABOUT"\nprompt = "COMMAND-BODY {{args}}"\n',
        ".gemini/settings.json": json.dumps(
            {
                "hooks": {"BeforeAgent": NESTED_HOOKS["hooks"]["UserPromptSubmit"]},
                "mcpServers": {"docs": SERVER},
            }
        ),
    },
    "opencode": {
        **skill_in(".opencode/skills"),
        "AGENTS.md": f"TEAM-RULE\n\n{SHARED}",
        "CLAUDE.md": SHARED,
        ".opencode/rules/listed.md": "LISTED-RULE\n",
        ".opencode/agent/lead.md": page("LEAD-PROMPT\n", description="L.", mode="primary"),
        ".opencode/agent/team/critic.md": page("AGENT-BODY\n", description="AGENT-ABOUT", mode="subagent"),
        ".opencode/command/git/sync.md": page("COMMAND-BODY $1\n", description="COMMAND-ABOUT"),
        "opencode.json": json.dumps(
            {
                "$schema": "https://opencode.ai/config.json",
                "default_agent": "lead",
                "instructions": [".opencode/rules/*.md"],
                "mcp": {
                    "docs": {
                        "type": "local",
                        "command": ["python3", "tools/server.py"],
                        "environment": SERVER["env"],
                    }
                },
            }
        ),
    },
    "pi": {
        **skill_in(".pi/skills"),
        "AGENTS.md": f"TEAM-RULE\n\n{SHARED}",
        "CLAUDE.md": SHARED,
        ".pi/prompts/git_sync.md": page("COMMAND-BODY $1\n", description="COMMAND-ABOUT"),
        ".pi/mcp.json": json.dumps({"mcpServers": {"docs": SERVER | {"exposure": "direct"}}}),
    },
    "qwen": {
        **skill_in(".qwen/skills"),
        "QWEN.md": f"TEAM-RULE\n\n{SHARED}",
        "CLAUDE.md": SHARED,
        ".qwen/rules/web/types.md": page("SCOPED-RULE\n", paths=["**/*.ts"]),
        ".qwen/agents/critic.md": page("AGENT-BODY\n", name="critic", description="AGENT-ABOUT"),
        ".qwen/commands/git/sync.md": page("COMMAND-BODY {{args}}\n", description="COMMAND-ABOUT"),
        ".qwen/settings.json": json.dumps(
            {
                "hooks": {"SessionStart": NESTED_HOOKS["hooks"]["UserPromptSubmit"]},
                "mcpServers": {"docs": SERVER},
            }
        ),
    },
}
COMMANDS = {
    "claude": "git:sync",
    "gemini": "git:sync",
    "qwen": "git:sync",
    "opencode": "git/sync",
    "pi": "git_sync",
}
MARKERS = """
    TEAM-RULE SHARED-PARAGRAPH PERSONAL-RULE LISTED-RULE SCOPED-RULE NESTED-RULE LEAD-PROMPT
    SKILL-ABOUT SKILL-BODY AGENT-ABOUT AGENT-BODY COMMAND-ABOUT echo:hi:FROM-SETTINGS
""".split()  # noqa: SIM905


def observe(harness, project):
    """What the model gets at the start and after a read, how often the hook runs, and what a command does."""
    project.write({"ran.txt": ""})
    run = harness.run(project.root, Read("web/a.ts"), CallMcp("docs", "echo", {"text": "hi"}))
    seen = {"first": counts(run.first, *MARKERS), "last": counts(run.last, *MARKERS)}
    seen["hook"] = project.text("ran.txt")
    if name := COMMANDS.get(harness.name):
        run = harness.run(project.root, Write("written.txt", "x\n"), command=name, prompt="now")
        assert_once(run.first, "COMMAND-BODY now")
        seen["wrote"] = (project / "written.txt").exists()
        (project / "written.txt").unlink(missing_ok=True)
    return seen


def test_a_lived_in_repository_is_the_same_in_its_own_harness(harness, project):
    files = COMMON | LIVED_IN[harness.name]
    project.write(files)
    before = observe(harness, project)
    assert before["last"]["TEAM-RULE"] == before["last"]["echo:hi:FROM-SETTINGS"] == 1
    assert before["hook"] == ("ran\n" if LOG in str(files) else "")

    if harness.name == "codex":  # It lists skills by name alone, until skillkit's setting adds descriptions.
        before["first"]["SKILL-ABOUT"] = before["last"]["SKILL-ABOUT"] = 1

    project.run("adopt", "--harnesses", "all")

    assert {"skill/ship", "mcp/docs"} <= project.items().keys()
    after = observe(harness, project)
    for aspect, expected in before.items():
        assert after[aspect] == expected, aspect


@pytest.mark.parametrize("name", ["claude"])
def test_a_teammate_with_personal_instructions_gets_the_teams_rules(harnesses, project, tmp_path, name):
    project.write(COMMON | LIVED_IN[name])
    project.run("adopt", "--harnesses", "all")
    clone = project.clone(tmp_path / "clone")
    clone.write({"CLAUDE.local.md": "THEIR-OWN\n"})

    for folder in (".", "web"):
        first = harnesses[name].run(clone.root, cwd=Path(folder)).first
        assert_once(first, "TEAM-RULE", "SHARED-PARAGRAPH", "THEIR-OWN")
        assert_absent(first, "PERSONAL-RULE")


@pytest.mark.parametrize("name", ["copilot"])
def test_another_harness_that_reads_claudes_files_gets_each_item_once(harnesses, project, name):
    project.write(COMMON | LIVED_IN["claude"])
    project.run("adopt", "--harnesses", "all")
    last = harnesses[name].run(project.root, Read("web/a.ts")).last
    assert_once(last, "TEAM-RULE", "SHARED-PARAGRAPH", "PERSONAL-RULE", "SCOPED-RULE", "AGENT-ABOUT")
    assert project.text("ran.txt") == "ran\n"


@pytest.mark.parametrize("name", ["claude"])
def test_adopt_verifies_itself(offline, project, name):
    project.write(COMMON | LIVED_IN[name])
    probed = project.run("adopt", "--probe", "--harnesses", f"{name},cursor", "--json").json["probed"]
    expected = {
        "command/git:sync",
        "skill/ship",
        "agent/critic",
        "rule/claude-instructions",
        "rule/web-types",
    }
    assert expected <= set(probed[name]["same"])
    assert probed["cursor"]["cause"]


@pytest.mark.parametrize("name", ["claude"])
def test_adopt_stops_if_the_probe_shows_a_difference(offline, project, name):
    project.write({".claude/rules/style.md": "STYLE-RULE\n", "skillkit.toml": 'exclude = ["rule/style"]\n'})
    message = project.refuses("adopt", "--probe", "--harnesses", name)
    assert "rule/style was once, and would be missing" in message
