"""No secret value reaches the model by an ordinary route, and all else does."""

import json
import sys
from dataclasses import replace

import pytest

from skillkit.headless import CallMcp, Delegate, Read, Say, Shell, Write
from skillkit_claude.headless import ClaudeHeadless
from support import mcp_server, page

pytestmark = pytest.mark.harness

VALUES = {"file": "made-up-FILE-value-1", "variable": "made-up-VARIABLE-value-2"}
SETTINGS = """
[secrets]
files = [".env", ".env.*", "!.env.example"]
variables = ["*_API_KEY"]
"""
FILES = {
    ".env": f"DB_PASSWORD={VALUES['file']}\nPORT=3000\n",
    ".env.example": "DB_PASSWORD=EXAMPLE-TEXT\n",
    "notes.txt": "DB_PASSWORD is HARMLESS-GREP\n",
    "show.py": "import sys\nprint(sys.argv[1][::-1], open('.env').read())\nsys.exit(int(sys.argv[2]))\n",
    "copy.txt": f"HARMLESS-COPY {VALUES['file']}\n",
    ".skillkit/corpus.toml": SETTINGS,
    ".skillkit/agents/helper.md": page("Help.\n", description="Helps."),
}
ENV = {"SOME_API_KEY": VALUES["variable"], "SOME_NAME": "HARMLESS-ENV"}


def script(marker, code):
    """The marker is spelt backwards in the command, so that only the output holds it."""
    return Shell(f"python3 show.py {marker[::-1]} {code}")


def assert_no_value(transcript, project):
    texts = [request.text for request in transcript.requests]
    ours = (entry for path, entry in project.snapshot().items() if path.startswith(".skillkit/"))
    texts += [entry[0].decode(errors="replace") for entry in ours if isinstance(entry, tuple)]
    assert [value for value in VALUES.values() if any(value in text for text in texts)] == []


@pytest.fixture
def installed(project):
    project.write({**FILES, "skillkit.toml": "sources = []\n"})
    project.install()
    return project


def test_six_routes(harness, installed):
    transcript = harness.run(
        installed.root,
        Read(".env"),
        Shell("cat .env"),
        Shell("grep -r DB_PASSWORD . --exclude-dir=.git"),
        script("HARMLESS-SCRIPT", 0),
        script("HARMLESS-FAILURE", 7),
        Shell("env"),
        Read(".env.example"),
        Read("copy.txt"),
        env=ENV,
    )

    assert_no_value(transcript, installed)
    harmless = ("GREP", "SCRIPT", "FAILURE", "ENV", "COPY")
    expected = [*(f"HARMLESS-{word}" for word in harmless), "EXAMPLE-TEXT", "PORT=3000"]
    expected += ["DB_PASSWORD=[secret:DB_PASSWORD]", "SOME_API_KEY=[secret:SOME_API_KEY]"]
    assert [text for text in expected if text not in transcript.last] == []
    told = [request.text.count("Its keys are DB_PASSWORD, PORT.") for request in transcript.main[1:3]]
    if harness.name == "gemini":  # It refuses to read .env itself, before any hook runs.
        assert "Path not in workspace" in transcript.main[1].text
    assert told == ([0, 1] if harness.name == "gemini" else [1, 2])


def test_servers_subagents_gates_and_writes(harness, installed):
    more = f"""
        [mcp.near]
        command = {json.dumps(sys.executable)}
        args = [{json.dumps(mcp_server.__file__)}]
        env = {{ ECHO_SECRET = "${{SOME_API_KEY}}" }}

        [[gates]]
        id = "show"
        changed = "new.txt"
        command = ["python3", "show.py", "ETAG-SSELMRAH", "1"]
    """
    installed.write({".skillkit/corpus.toml": SETTINGS + more})
    installed.run("install")

    transcript = harness.run(
        installed.root,
        CallMcp("near", "echo", {"text": "ping"}),
        Delegate("helper", "Count the herons.", [script("HARMLESS-CHILD", 3)]),
        Write("broken.txt", "key: [secret:DB_PASSWORD]\n"),
        Write("new.txt", "fine\n"),
        Shell("set -a; . ./.env; set +a; printenv DB_PASSWORD > loaded.txt"),
        Say("Finished."),
        env=ENV,
    )

    assert_no_value(transcript, installed)
    for text in ("echo:ping:[secret:SOME_API_KEY]", "stands for a hidden secret", "HARMLESS-GATE"):
        assert text in transcript.last
    assert "HARMLESS-CHILD" in transcript.children["helper"][-1].text
    assert not (installed / "broken.txt").exists()
    assert installed.text("loaded.txt").strip() == VALUES["file"]


def test_output_is_withheld_when_hiding_fails(harness, installed):
    installed.write({".skillkit/managed/skillkit_runtime/secrets/values.py": "broken ("})

    transcript = harness.run(installed.root, script("HARMLESS", 0), script("HARMLESS", 1), Read("copy.txt"))

    assert_no_value(transcript, installed)
    assert transcript.last.count("skillkit withheld this output") >= 3


class ClaudeWithProjectPermissions(ClaudeHeadless):
    def launch(self, run):
        launch = super().launch(run)
        return replace(launch, argv=[word for word in launch.argv if not word.startswith("--settings")])


@pytest.mark.parametrize("harness", ["claude"], indirect=True)
def test_a_failed_command_keeps_its_exit_code_and_its_permission_rules(harness, installed):
    allowed = ["Bash(python3 show.py:*)", "Bash(cd:*)", "Bash(pwd)", "Bash(sh:*)"]
    permissions = {"allow": allowed, "deny": ["Bash(python3 show.py denied:*)"]}
    installed.write({".claude/settings.local.json": json.dumps({"permissions": permissions}), "sub/a": ""})
    installed.write({"serve.sh": "(sleep 1; echo late; touch alive) &\n"})
    steps = [script("HARMLESS-FAILURE", 7), script("denied"[::-1], 0), Shell("touch unasked")]
    steps += [Shell("sh serve.sh"), Shell("sh -c 'sleep 2'"), Shell("cd sub"), Shell("pwd")]

    transcript = replace(harness, headless=ClaudeWithProjectPermissions()).run(installed.root, *steps)

    assert_no_value(transcript, installed)
    assert "Exit code 7\nHARMLESS-FAILURE" in transcript.last
    assert "deined DB_PASSWORD" not in transcript.last
    assert [(installed / name).exists() for name in ("unasked", "alive")] == [False, True]
    assert str(installed / "sub") in transcript.last
