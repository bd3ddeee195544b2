"""Each trap, planted, fails `scenario check` in the real Pi with its cause."""

import json
import sys

import pytest

from support import ROOT, skill, write
from support.scenarios import EXTENSION, SYSTEM, Desk

pytestmark = [pytest.mark.harness, pytest.mark.usefixtures("offline", "home")]


@pytest.fixture
def desk(project):
    return Desk.create(project)


def fails(desk, promises, *causes):
    """Exactly these promises are broken, for exactly these causes."""
    report = desk.run("check", "--json", code=1).json
    messages = [f"{problem['path']}: {problem['message']}" for problem in report["problems"]]
    assert {name for name, result in report["checks"].items() if result == "fail"} == set(promises.split())
    assert [cause for cause in causes if not any(cause in message for message in messages)] == [], messages
    assert len(messages) == len(causes), messages
    row = f"| desk | 1.10.0 | {' | '.join(report['checks'].values())} |"
    assert row in desk.project.text("scenarios/isolation-baseline.md")
    return report


def test_without_the_guard_no_skill_reaches_the_model(desk):
    desk.edit(EXTENSION, "guard(pi);", "{};")
    fails(
        desk,
        "skills tools guard",
        "so Pi drops the skills section: the extension must call guard(pi)",
        "`read` is not offered: the extension must call guard(pi)",
        "a tool that is not listed ran",
        "output is not truncated",
    )


def test_a_read_that_is_not_confined(desk):
    desk.edit(EXTENSION, "guard(pi);", "(pi.registerTool(createReadToolDefinition('.')), {});")
    desk.edit(EXTENSION, "import { guard }", "import { createReadToolDefinition }")
    desk.edit(EXTENSION, "../skillkit/guard.js", "@earendil-works/pi-coding-agent")
    fails(
        desk,
        "guard reads",
        "a tool that is not listed ran",
        "output is not truncated",
        "opened a file outside the readable folders",
        "opened a file outside, through `..`",
        "opened a file outside, through a link",
        "opened a file in Pi's own home",
    )


def test_tool_flags(desk):
    desk.set(tools=["read", "grep"], flags=["--no-context-files", "--no-skills", "--tools", "grep"])
    desk.edit(SYSTEM, "- `read`", "- grep: Search.\n- `read`")
    fails(
        desk,
        "skills tools guard reads",
        "so Pi drops the skills section: --tools in `flags` leaves it out",
        "`read` is not offered: --tools",
        "the guard cannot be tried",
        "Pi's own `grep` is on",
    )


def test_mistakes_in_the_tools(desk):
    desk.set(tools=["read", "bash", "Lookup", "absent", "bare", "unsung"])
    desk.edit(SYSTEM, "- `read`", "The unsung one is no entry.\n- `bare`: Bare.\n- `read`")
    desk.extend("""
        for (const name of ["lookup", "unsung"]) tool({ name, promptSnippet: "Look it up", execute() {} });
        pi.registerTool({ name: "bare", description: "Bare.", parameters: { type: "object" }, execute() {} });
    """)
    fails(
        desk,
        "tools",
        "`bash` is not offered: Pi's own tools reach the whole machine",
        "`Lookup` is not offered: letter case counts",
        "`absent` is not offered: no extension registers it",
        "`lookup` is offered to the model, but is not listed",
        "`bare` has no promptSnippet",
        "SYSTEM.md: Tools does not list `unsung`, and Pi will not; add - `unsung`: Look it up",
    )


def test_the_helper_requires_a_prompt_snippet(desk):
    desk.extend('tool({ name: "mute", execute() {} });')
    report = fails(desk, "starts", "The tool `mute` needs a promptSnippet")
    assert report["checks"]["reads"] == "untried"
    assert "scenarios/desk/.pi/extensions/scenario.js" in report["problems"][0]["message"]


def test_leaks(desk, tmp_path):
    foreign = write(tmp_path / "elsewhere", skill("foreign"))
    desk.set(flags=["--skill", str(foreign)], env=["HOME"])
    write(desk.workspace, {".pi/settings.json": "{}", "notes.md": "Harmless."})
    fails(
        desk,
        "isolation starts",
        "Pi knows no provider 'mock'",  # its models.json lies in the home that it has left
        "the AGENTS.md of a folder above the workspace. Add --no-context-files",
        "the .agents/skills of a folder above the workspace. Add --no-skills",
        "the host's skills. Take HOME",
        "the host's own AGENTS.md",
        "the host's Pi settings",
        "foreign/SKILL.md, a skill from outside",
        ".pi/settings.json: is not the scenario's",
    )


def test_what_pi_drops_without_a_word(desk):
    flags = ["--no-context-files", "--no-skills", "--system-prompt", "A.", "--append-system-prompt", "B."]
    desk.set(flags=flags)
    desk.write({".pi/skills/own/SKILL.md": "---\ndescription: Use when: x\n---\n", "models.json": "{"})
    desk.extend('pi.on("session_start", () => { throw new Error("No database."); });')
    fails(
        desk,
        "starts prompt skills",
        "scenario.js failed at session_start: No database.",
        "desk/models.json: ",
        "/SYSTEM.md: does not reach the model: --system-prompt hides it",
        "APPEND_SYSTEM.md: does not reach the model: --append-system-prompt hides it",
        "own/SKILL.md: Pi drops this skill",
    )


def test_a_failed_check_deploys_nothing(desk, home):
    desk.extend('pi.on("before_agent_start", () => ({ systemPrompt: "Anything goes." }));')
    result = desk.run("deploy", "--apply", "--force", code=1)
    assert "SYSTEM.md: does not reach the model: an extension replaces it" in result.err
    assert "the skills section is missing" in result.err
    assert not desk.workspace.exists()
    assert not (home / ".config").exists()


def test_an_mcp_tool_is_a_tool_like_any_other(desk):
    server = {
        "command": sys.executable,
        "args": [str(ROOT / "tests/support/mcp_server.py")],
        "exposure": "direct",
    }
    desk.write({".pi/mcp.json": json.dumps({"mcpServers": {"docs": server}})})
    fails(desk, "tools", "`mcp__docs__echo` is offered to the model, but is not listed")
    desk.set(tools=["read", "mcp__docs__echo"])
    desk.edit(SYSTEM, "- `read`", "- `mcp__docs__echo`: Echo.\n- `read`")
    desk.run("check")
