"""Cursor cannot run against a mock, so these tests hold us to its documentation."""

import json
import os
import subprocess

import pytest

from skillkit_runtime.commands import MAX_SEND_BACKS
from support import Project, page
from support.engine import Engine
from support.sample import GUARD, HINT, SAMPLE, SKILL_FILE, assert_once

CHECKS = f"""{GUARD}
[[guards]]
id = "no-publishing"
command = "npm +publish"
message = "COMMAND-GUARD-MESSAGE"

[[gates]]
id = "build"
changed = "**/*.txt"
command = ["sh", "-c", "echo GATE-OUTPUT; exit 1"]
"""


class Cursor:
    """Calls the registered hooks as the documentation says that Cursor does."""

    def __init__(self, project, home=None):
        self.project = project
        self.folder = (home or project.root) / ".cursor"
        self.cwd = self.folder if home else project.root

    def fire(self, event, **fields):
        (handler,) = json.loads((self.folder / "hooks.json").read_text())["hooks"][event]
        return self.call(handler["command"], event, **fields)

    def call(self, command, event, **fields):
        root = str(self.project.root)
        common = {"conversation_id": "one", "cursor_version": "2.4.0", "workspace_roots": [root]}
        done = subprocess.run(
            ["sh", "-c", command],
            input=json.dumps({"hook_event_name": event, **common, **fields}),
            cwd=self.cwd,
            env={**os.environ, "CURSOR_PROJECT_DIR": root, "CLAUDE_PROJECT_DIR": root},
            capture_output=True,
            text=True,
            check=True,
        )
        assert not done.stderr
        return json.loads(done.stdout or "{}")

    def use(self, event, tool, path, key="file_path", **fields):
        given = {key: str(self.project / path)}
        return self.fire(event, tool_name=tool, tool_input=given, cwd=str(self.project.root), **fields)

    def context_after(self, tool, path, **fields):
        return self.use("postToolUse", tool, path, tool_output="{}", **fields).get("additional_context", "")


@pytest.fixture
def cursor(project, corpus):
    project.install(corpus(SAMPLE | {"corpus.toml": CHECKS}))
    return Cursor(project)


@pytest.mark.parametrize(
    ("tool", "key"), [("Write", "file_path"), ("Write", "path"), ("Delete", "file_path")]
)
def test_a_guard_denies_a_change(cursor, tool, key):
    answer = cursor.use("preToolUse", tool, "generated/api.txt", key)

    assert answer["permission"] == "deny"
    assert "GUARD-MESSAGE" in answer["agent_message"]
    assert cursor.use("preToolUse", tool, "src/api.txt", key) == {}


@pytest.mark.parametrize(
    ("command", "folder", "permission"),
    [("npm publish", "", "deny"), ("rm api.txt", "generated", "deny"), ("rm api.txt", "src", None)],
)
def test_a_shell_command_is_judged_in_its_own_folder(cursor, project, command, folder, permission):
    given = {"command": command, "working_directory": str(project / folder)}

    assert cursor.fire("preToolUse", tool_name="Shell", tool_input=given).get("permission") == permission


def test_a_hint_comes_once_in_a_conversation_and_again_after_compaction(cursor):
    assert HINT in cursor.context_after("Write", "one.sql")
    assert cursor.context_after("Write", "two.sql") == ""
    assert HINT in cursor.context_after("Write", "two.sql", conversation_id="another")

    cursor.fire("preCompact", trigger="auto")

    assert HINT in cursor.context_after("Write", "two.sql")


def test_a_skill_that_was_read_or_typed_is_not_hinted_at(cursor):
    cursor.context_after("Read", SKILL_FILE)
    cursor.fire("beforeSubmitPrompt", prompt="/tidy now", conversation_id="another")

    assert cursor.context_after("Write", "one.sql") == ""
    assert cursor.context_after("Write", "one.sql", conversation_id="another") == ""


def test_a_failing_gate_follows_up_but_not_after_an_abort_nor_for_ever(cursor):
    cursor.context_after("Write", "notes.txt")

    assert cursor.fire("stop", status="aborted", loop_count=0) == {}
    *sent_back, last = (
        cursor.fire("stop", status="completed", loop_count=n) for n in range(MAX_SEND_BACKS + 1)
    )
    assert all("GATE-OUTPUT" in answer["followup_message"] for answer in sent_back)
    assert last == {}


def test_claudes_hook_stands_down(cursor, project):
    command = project.data(".claude/settings.json")["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
    write = {"tool_name": "Write", "tool_input": {"file_path": str(project / "generated/api.txt")}}

    assert cursor.call(command, "PreToolUse", **write) == {}


def test_a_projects_scoped_rules_are_left_to_cursor(cursor, project):
    expected = "---\nglobs: **/*.ts, **/*.tsx\nalwaysApply: false\n---\n\nWEB-RULE\n"

    assert project.text(".cursor/rules/web.mdc") == expected
    assert cursor.context_after("Read", "app.ts") == ""


def test_a_users_scoped_rules_come_from_the_hook(project, corpus, home):
    result = Project(home).install(corpus(SAMPLE), "--user", harnesses="cursor")
    cursor = Cursor(project, home)

    assert_once(cursor.context_after("Read", "app.ts") + cursor.context_after("Write", "app.ts"), "WEB-RULE")
    assert "universal rules are not delivered" in result.text


@pytest.mark.parametrize(
    "own",
    [
        {},
        {"AGENTS.md": "One.\n", "CLAUDE.md": "Two.\n"},
        {"AGENTS.md": "One.\n", "CLAUDE.md": "@AGENTS.md\n"},
    ],
    ids=["empty", "both-files", "import"],
)
def test_a_universal_rule_is_in_one_of_the_files_that_cursor_reads(project, corpus, own):
    project.write(own)
    project.install(corpus(SAMPLE))

    read = [project / "AGENTS.md", project / "CLAUDE.md", *project.root.glob(".cursor/rules/*.mdc")]
    assert_once("".join(path.read_text() for path in read if path.exists()), "UNIVERSAL-RULE")


@pytest.mark.parametrize("harnesses", ["cursor", "all"])
def test_a_command_is_one_explicit_skill(project, corpus, harnesses):
    project.install(corpus(SAMPLE), harnesses=harnesses)

    roots = (".cursor", ".agents", ".claude", ".codex")
    (path,) = (path for root in roots if (project / (path := f"{root}/skills/greet/SKILL.md")).exists())
    assert project.data(path)["disable-model-invocation"] is True
    assert project.body(path) == "COMMAND-BODY for <the arguments in the user's message>.\n"


def test_an_agents_tool_limit_becomes_readonly_and_is_reported(project, corpus):
    agent = page(name="scout", description="Scouts.", tools="Read, Grep", model="sonnet")

    result = project.install(corpus({"agents/scout.md": agent}), harnesses="cursor")

    assert project.data(".cursor/agents/scout.md") == {
        "name": "scout",
        "description": "Scouts.",
        "readonly": True,
    }
    assert "tool limits are not enforced" in result.text


def test_mcp_references_take_cursors_spelling(project, corpus):
    manifest = """
        mcp.near = { command = "serve", env = { KEY = "${TOKEN}" } }
        mcp.far = { url = "https://example.invalid/mcp", headers = { Authorization = "Bearer ${TOKEN}" } }
    """

    project.install(corpus({"corpus.toml": manifest}), harnesses="cursor")

    assert project.data(".cursor/mcp.json")["mcpServers"] == {
        "near": {"type": "stdio", "command": "serve", "env": {"KEY": "${env:TOKEN}"}},
        "far": {"url": "https://example.invalid/mcp", "headers": {"Authorization": "Bearer ${env:TOKEN}"}},
    }


def test_the_users_own_hooks_stay(project, corpus):
    own = {"command": "./audit.sh"}
    project.write({".cursor/hooks.json": json.dumps({"version": 1, "hooks": {"preToolUse": [own]}})})
    before = project.snapshot()

    project.install(corpus(SAMPLE), harnesses="cursor")
    first, _ours = project.data(".cursor/hooks.json")["hooks"]["preToolUse"]
    project.run("uninstall")

    assert first == own
    assert project.snapshot() == before


def test_a_permitted_call_is_not_answered_with_silence(cursor):
    payload = {"hook_event_name": "preToolUse", "tool_name": "MCP:search", "tool_input": "as text"}

    assert Engine(cursor.project).raw(json.dumps(payload), "cursor").stdout == "{}"


def test_a_commands_folder_is_relative_to_the_workspace(cursor):
    given = {"command": "echo x > api.txt", "working_directory": "generated"}

    assert cursor.fire("preToolUse", tool_name="Shell", tool_input=given, cwd="")["permission"] == "deny"


def test_a_rule_past_its_limit_is_pointed_to(project, corpus, home):
    project.run(
        "install",
        "--user",
        corpus({"rules/long.md": page("x" * 10_000, paths=["*.py"])}),
        "--harnesses",
        "cursor",
    )

    assert "Too long to show" in Cursor(project, home).context_after("Write", "a.py")
