"""The mock and each plugin's headless description, against the real harness and hand-placed native files."""

import json
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
import tomlkit

from skillkit._drive.mock import HttpError, Player, Request
from skillkit._drive.session import NoRequestError, record
from skillkit.headless import CallMcp, Delegate, Edit, Launch, LoadSkill, Read, Say, Shell, Write
from support import mcp_server

pytestmark = pytest.mark.harness

COMMAND = "---\nname: greet\ndescription: Greets.\n---\nCOMMAND-BODY for $ARGUMENTS\n"
COMMAND_FILES = {
    "claude": ".claude/commands/greet.md",
    "codex": ".codex/skills/greet/SKILL.md",
    "copilot": ".claude/commands/greet.md",
    "gemini": ".gemini/commands/greet.toml",
    "opencode": ".opencode/commands/greet.md",
    "pi": ".pi/prompts/greet.md",
    "qwen": ".qwen/commands/greet.md",
}
COMMANDS = {
    "gemini": 'prompt = "COMMAND-BODY for {{args}}"\n',
    "qwen": COMMAND.replace("$ARGUMENTS", "{{args}}"),
}
CLAUDE_AGENT = {".claude/agents/scout.md": "---\nname: scout\ndescription: Scouts.\n---\nAGENT-BODY\n"}
AGENTS = {
    "claude": CLAUDE_AGENT,
    "codex": {
        ".codex/agents/scout.toml": tomlkit.dumps(
            {"name": "scout", "description": "Scouts.", "developer_instructions": "AGENT-BODY"}
        )
    },
    "copilot": CLAUDE_AGENT,
    "opencode": {".opencode/agents/scout.md": "---\ndescription: Scouts.\nmode: subagent\n---\nAGENT-BODY\n"},
}


@pytest.fixture
def project(tmp_path):
    subprocess.run(["git", "init", "--quiet", tmp_path], check=True)
    return tmp_path


def place(project, files):
    for name, text in files.items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(text)


def mcp_config(harness, url):
    """The servers `std-io` and `web`, in the harness's own format."""
    command, env, headers = (
        [sys.executable, mcp_server.__file__],
        {"ECHO_SECRET": "env"},
        {"X-Echo-Secret": "header"},
    )
    stdio = {"command": command[0], "args": command[1:], "env": env}
    http = {"type": "http", "url": url, "headers": headers}
    match harness:
        case "claude" | "copilot":
            return {".mcp.json": json.dumps({"mcpServers": {"std-io": stdio, "web": http}})}
        case "codex":
            servers = {"std-io": stdio, "web": {"url": url, "http_headers": headers}}
            return {".codex/config.toml": tomlkit.dumps({"mcp_servers": servers})}
        case "gemini" | "qwen":  # the file that holds the hook too
            ((path, hooks),) = session_start_hook(harness).items()
            servers = {"std-io": stdio, "web": {"httpUrl": url, "headers": headers}}
            return {path: json.dumps({**json.loads(hooks), "mcpServers": servers})}
        case "opencode":
            local = {"type": "local", "command": command, "environment": env}
            return {"opencode.json": json.dumps({"mcp": {"std-io": local, "web": http | {"type": "remote"}}})}
        case "pi":
            direct = {"exposure": "direct"}
            return {
                ".pi/mcp.json": json.dumps({"mcpServers": {"std-io": stdio | direct, "web": http | direct}})
            }


def session_start_hook(harness):
    """A project hook that leaves the file `hooked`."""
    hooks = json.dumps(
        {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "touch hooked"}]}]}}
    )
    script = 'import fs from "node:fs";\nexport default async () => (fs.writeFileSync("hooked", ""), {});\n'
    return {
        "claude": {".claude/settings.json": hooks},
        "codex": {".codex/hooks.json": hooks},
        "copilot": {".claude/settings.json": hooks},
        "gemini": {".gemini/settings.json": hooks},
        "opencode": {".opencode/plugins/hook.js": script},
        "pi": {".pi/extensions/hook.js": script},
        "qwen": {".qwen/settings.json": hooks},
    }[harness]


def test_every_step_has_its_effect(harness, project, offline, monkeypatch):
    monkeypatch.setenv("CALLERS_TOKEN", "leaked")
    skill = f"{'.claude' if harness.name == 'claude' else '.agents'}/skills/tidy/SKILL.md"
    place(project, {skill: "---\nname: tidy\ndescription: Tidies.\n---\nSKILL-BODY\n"})
    place(project, {"notes.txt": "NOTES-TEXT\nold\n", **session_start_hook(harness.name)})

    with mcp_server.serve_http() as url:
        place(project, mcp_config(harness.name, url))
        transcript = harness.run(
            project,
            (Read("notes.txt"), LoadSkill("tidy", skill)),
            Edit("notes.txt", "old", "new"),
            Write("src/made.txt", 'one\n"two"\n'),
            Shell('echo "sum=$((40 + 2)) token=[$CALLERS_TOKEN]"'),
            CallMcp("std-io", "echo", {"text": "near"}),
            CallMcp("web", "echo", {"text": "far"}),
            Say("FINAL-ANSWER"),
            prompt='--not-a-flag "PROMPT" text',
        )

    assert transcript.exit_code == 0
    assert transcript.first.count('--not-a-flag "PROMPT" text') == 1
    for result in ("NOTES-TEXT", "SKILL-BODY"):
        assert result not in transcript.first
        assert result in transcript.main[1].text
    assert (project / "notes.txt").read_text() == "NOTES-TEXT\nnew\n"
    assert (project / "src/made.txt").read_text() == 'one\n"two"\n'
    assert "sum=42 token=[]" in transcript.last
    assert "echo:near:env" in transcript.last
    assert "echo:far:header" in transcript.last
    assert "FINAL-ANSWER" in transcript.stdout
    assert (project / "hooked").exists()


def test_a_command_is_expanded_in_a_trusted_project(harness, project):
    place(
        project,
        {
            COMMAND_FILES[harness.name]: COMMANDS.get(harness.name, COMMAND),
            **session_start_hook(harness.name),
        },
    )

    transcript = harness.run(project, Shell("touch ran"), command="greet", prompt="dear world")

    assert transcript.exit_code == 0
    # Codex fills no placeholder: the arguments stay in the user's message.
    expected = (
        ["COMMAND-BODY", "$greet dear world"] if harness.name == "codex" else ["COMMAND-BODY for dear world"]
    )
    assert [transcript.first.count(text) for text in expected] == [1] * len(expected)
    assert (project / "ran").exists()
    assert (project / "hooked").exists()


@pytest.mark.parametrize("name", AGENTS)
def test_an_agent_plays_its_own_script(harnesses, name, project):
    place(project, {"notes.txt": "NOTES-TEXT\n", **AGENTS[name]})

    transcript = harnesses[name].run(
        project, Delegate("scout", "CHILD-TASK", [Read("notes.txt"), Say("CHILD-REPORT")]), Shell("touch ran")
    )

    opening, closing = transcript.children["scout"]
    assert opening.text.count("AGENT-BODY") == 1
    assert "NOTES-TEXT" in closing.text
    assert "CHILD-REPORT" in transcript.last
    assert "NOTES-TEXT" not in transcript.last
    assert (project / "ran").exists()


@pytest.mark.parametrize("name", ["codex", "copilot", "pi"])
def test_an_untrusted_project_runs_no_hook(harnesses, name, project):
    place(project, session_start_hook(name))

    transcript = harnesses[name].run(project, prompt="PROMPT-TEXT", trusted=False)

    assert "PROMPT-TEXT" in transcript.first
    assert not (project / "hooked").exists()


@pytest.mark.parametrize("name", ["claude", "codex", "pi"], ids=["messages", "responses", "chat"])
def test_an_http_error_reaches_the_harness(harnesses, name, project):
    transcript = harnesses[name].run(project, HttpError(401, "BAD-KEY"))

    assert "BAD-KEY" in transcript.stdout + transcript.stderr


def test_a_responder_answers_in_the_light_of_each_request(harnesses, project):
    def respond(request):
        return Say("SEEN") if "sum=42" in request.text else Shell("echo sum=$((40 + 2))")

    transcript = harnesses["pi"].run(project, respond)

    assert len(transcript.main) == 2
    assert "SEEN" in transcript.stdout


def test_a_side_request_takes_no_turn_of_the_script():
    player = Player([Say("scripted")], translate=None)
    title = Request("/v1/messages", {"prompt": "Name this chat."})
    prompt = Request("/v1/messages", {"prompt": "Hello."}, tools=("read",))

    assert [player(title).text, player(prompt).text] == ["Done.", "scripted"]
    assert player.main.requests == [prompt]


def test_a_time_out_kills_grandchildren_too(project, offline):
    class Hanging:
        def launch(self, run):
            return Launch(["sh", "-c", "sleep 60 & echo $!; wait"])

    transcript = record(Hanging(), project, timeout=0.5)

    with pytest.raises(NoRequestError, match="timed out"):
        _ = transcript.first
    with suppress(FileNotFoundError, ProcessLookupError):
        assert "sleeping" not in Path(f"/proc/{int(transcript.stdout)}/status").read_text()
