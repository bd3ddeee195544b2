"""Copilot in VS Code and as the cloud agent. Neither can run against a mock, so these follow their docs and source."""

import json

import pytest

from support import page
from support.checks import GATE, GUARDS, GUIDANCE
from support.engine import Engine

SERVER = '[mcp.docs]\ncommand = "docs"\nenv = { KEY = "${KEY}" }\n'
CORPUS = GUIDANCE | {"corpus.toml": GUARDS + GATE + SERVER, "commands/greet.md": page(description="Greet.")}
PATCH = "*** Begin Patch\n*** Add File: frozen/a\n+x\n*** End Patch"


@pytest.fixture
def call(project, corpus, home):
    project.install(corpus(CORPUS), harnesses="claude,copilot")

    def call(event, payload):
        engine = Engine(project)
        engine.command.append("copilot")
        return json.loads(engine.raw(json.dumps({"cwd": str(project.root), **payload}), event).stdout or "{}")

    return call


def from_editor(event, **fields):
    return {"timestamp": "2026-02-09T10:30:00Z", "hook_event_name": event, "session_id": "one", **fields}


@pytest.mark.parametrize(
    ("tool", "given"),
    [
        ("create_file", {"filePath": "frozen/a", "content": ""}),
        ("replace_string_in_file", {"filePath": "frozen/a", "oldString": "a", "newString": "b"}),
        ("multi_replace_string_in_file", {"replacements": [{"filePath": "b"}, {"filePath": "frozen/a"}]}),
        ("insert_edit_into_file", {"filePath": "frozen/a", "code": ""}),
        ("edit_notebook_file", {"filePath": "frozen/a"}),
        ("apply_patch", {"input": PATCH, "explanation": ""}),
        ("run_in_terminal", {"command": "rm frozen/a"}),
    ],
)
def test_a_guard_holds_in_the_editor(call, tool, given):
    answer = call("preToolUse", from_editor("PreToolUse", tool_name=tool, tool_input=given))

    assert answer["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert "FROZEN-MESSAGE" in answer["hookSpecificOutput"]["permissionDecisionReason"]


def test_a_rule_and_a_gate_in_the_editor(call):
    edit = from_editor("PostToolUse", tool_name="create_file", tool_input={"filePath": "a.py"})

    assert "PYTHON-RULE" in call("postToolUse", edit)["hookSpecificOutput"]["additionalContext"]
    assert call("postToolUse", edit) == {}
    assert call("agentStop", from_editor("Stop"))["hookSpecificOutput"]["decision"] == "block"


def test_the_editor_gets_commands_and_servers_beside_claude(call, project):
    assert (project / ".github/skills/greet/SKILL.md").exists()
    server = {"type": "stdio", "command": "docs", "env": {"KEY": "${env:KEY}"}}
    assert project.data(".vscode/mcp.json") == {"servers": {"docs": server}}
    project.run("status", "--check")


def test_the_users_own_server_in_the_editor_stays(project, corpus):
    own = '{"servers": {"docs": {"command": "mine"}}}'
    project.write({".vscode/mcp.json": own})

    assert "keeps your own server" in project.install(corpus(CORPUS), harnesses="copilot").text
    assert project.text(".vscode/mcp.json") == own


def test_the_cloud_agent_gets_a_rule_from_the_runtime_unless_it_has_its_own(call, project, monkeypatch):
    def view(session):
        return call("postToolUse", {"sessionId": session, "toolName": "view", "toolArgs": {"path": "a.py"}})

    assert view("in the CLI") == {}
    monkeypatch.setenv("COPILOT_AGENT_PROMPT", "Do it.")
    assert "PYTHON-RULE" in view("in the cloud")["additionalContext"]

    project.write({"skillkit.toml": 'own_copies = ["copilot"]\n' + project.text("skillkit.toml")})
    project.run("install")
    assert "PYTHON-RULE" in project.text(".github/instructions/python.instructions.md")
    assert view("with its own copy") == {}
