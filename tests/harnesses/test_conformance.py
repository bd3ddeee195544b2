"""What every harness must show, with all eight installed side by side. A launch is slow, so each shows much."""

import json
import re
import sys

import pytest

from skillkit.headless import CallMcp, Read, Write
from support import mcp_server, real_corpus
from support.sample import (
    HINT,
    OWN_INSTRUCTIONS,
    SAMPLE,
    SOURCE_FILES,
    assert_absent,
    assert_greeted,
    assert_once,
    counts,
)

OWN_TEXTS_READ = {
    "claude": ["OWN-CLAUDE-TEXT"],
    "codex": ["OWN-AGENTS-TEXT"],
    "copilot": ["OWN-AGENTS-TEXT", "OWN-CLAUDE-TEXT"],
    "gemini": ["OWN-AGENTS-TEXT"],
    "opencode": ["OWN-AGENTS-TEXT"],
    "pi": ["OWN-AGENTS-TEXT"],
    "qwen": ["OWN-AGENTS-TEXT"],
}
OWN_CONFIGS = {
    ".claude/settings.json": '{\n\t"permissions": {"deny": ["WebFetch"]}\n}\n',
    ".codex/config.toml": '# Ours.\nmodel_reasoning_effort = "low"\n\n[history]\npersistence = "none"\n',
    ".mcp.json": '{"mcpServers": {}}\n',
    ".pi/settings.json": '{"quietStartup": true}\n',
    "opencode.jsonc": '{\n  // Ours.\n  "$schema": "https://opencode.ai/config.json",\n}\n',
}
LISTING_ENTRY = {
    "claude": r"^- {}(?::|$)",
    "codex": r"^- {}:",
    "copilot": r"<name>{0}</name>|^Additional skills available.* {0}(?:,|$)",  # past its budget, bare names
    "gemini": r"<name>{}</name>",
    "opencode": r"<name>{}</name>",
    "pi": r"<name>{}</name>",
    "qwen": r"<name>\s*{}\s*</name>",
}


@pytest.mark.parametrize("own", [{}, OWN_INSTRUCTIONS], ids=["empty", "own-instructions"])
def test_each_item_arrives_once_at_its_moment(harness, project, corpus, own):
    project.write(SOURCE_FILES | own)
    project.install(corpus(SAMPLE))

    transcript = harness.run(
        project.root,
        Read("src/one.py"),
        Read("src/two.py"),
        Write("web/one.ts", "one\n"),
        Write("web/two.tsx", "two\n"),
        Write("db/one.sql", "one\n"),
        Write("db/two.sql", "two\n"),
        Write("generated/api.txt", "edited\n"),
        command="greet",
        prompt="dear world",
    )

    always = ["SKILL-DESCRIPTION", "UNIVERSAL-RULE", "AGENT-DESCRIPTION"]
    always += OWN_TEXTS_READ[harness.name] if own else []
    assert_once(transcript.first, *always)
    assert_greeted(harness, transcript.first, "dear world")
    assert_absent(transcript.last, "HIDDEN-DESCRIPTION", "HIDDEN-BODY", "SKILL-BODY", "AGENT-BODY")

    due = ["PYTHON-RULE", "WEB-RULE", HINT, "GUARD-MESSAGE"]
    after_each_step = [list(counts(request.text, *due).values()) for request in transcript.main]
    assert after_each_step == [
        [0, 0, 0, 0],
        *[[1, 0, 0, 0]] * 2,
        *[[1, 1, 0, 0]] * 2,
        *[[1, 1, 1, 0]] * 2,
        [1, 1, 1, 1],
    ]
    assert_once(transcript.last, *always)
    assert project.text("db/two.sql") == "two\n"
    assert not (project / "generated/api.txt").exists()


def test_a_real_corpus_arrives_whole_beside_the_users_own_files(harness, project):
    project.write(OWN_INSTRUCTIONS | OWN_CONFIGS)
    report = project.install(real_corpus("cratis")).text
    skills = [item["name"] for item in project.items().values() if item["kind"] == "skill"]
    rules = project.text("AGENTS.md")
    end_of_last_rule = rules.splitlines()[-2]

    transcript = harness.run(project.root)

    assert transcript.exit_code == 0
    entry = LISTING_ENTRY[harness.name].format
    listed = {name: len(re.findall(entry(name), transcript.first, re.MULTILINE)) for name in skills}
    assert listed == dict.fromkeys(skills, 1)
    assert len(listed) == 42
    if harness.name == "copilot":
        assert "Additional skills available" in transcript.first
        assert "SKILL_CHAR_BUDGET" in report
    assert rules.index(end_of_last_rule) > 32 * 1024  # Codex's default cap
    assert_once(transcript.first, end_of_last_rule, *OWN_TEXTS_READ[harness.name])


def test_mcp_servers_get_their_secrets_at_run_time(harness, project, corpus, offline):
    stdio = f"command = {json.dumps(sys.executable)}\nargs = [{json.dumps(mcp_server.__file__)}]"
    secrets = {"ECHO_SECRET": "first", "NEAR_TOKEN": "second", "FAR_TOKEN": "third", "BEARER_TOKEN": "fourth"}
    with mcp_server.serve_http() as url, pytest.MonkeyPatch.context() as installer:
        manifest = f"""
            [mcp.plain]
            {stdio}
            env = {{ ECHO_SECRET = "${{ECHO_SECRET}}" }}

            [mcp.re-named]
            {stdio}
            env = {{ ECHO_SECRET = "key ${{NEAR_TOKEN}}" }}

            [mcp.web]
            url = "{url}"
            headers = {{ X-Echo-Secret = "${{FAR_TOKEN}}" }}

            [mcp.bearer]
            url = "{url}"
            headers = {{ Authorization = "Bearer ${{BEARER_TOKEN}}" }}
        """
        for name in secrets:
            installer.setenv(name, "INSTALL-TIME-VALUE")
        project.install(corpus({"corpus.toml": manifest}))
        assert "INSTALL-TIME-VALUE" not in str(project.snapshot())

        calls = (
            CallMcp(server, "echo", {"text": server}) for server in ("plain", "re-named", "web", "bearer")
        )
        transcript = harness.run(project.root, *calls, env=secrets)

    assert_once(transcript.last, "echo:plain:first", "echo:re-named:key second", "echo:web:third")
    bearer = "******" if harness.name == "copilot" else "Bearer fourth"  # it masks tokens in results
    assert_once(transcript.last, f"echo:bearer:{bearer}")
