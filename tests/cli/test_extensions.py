"""Gemini CLI and Qwen Code: their extensions as sources, their instruction files, and a plugin of the user's."""

import json

import pytest

from support import installed, page, skill, write

SETTINGS = ".gemini/settings.json"
RULE = {"rules/always.md": "UNIVERSAL-RULE\n"}
HOOK = {"type": "command", "command": "sh ${extensionPath}${/}check.sh", "timeout": 5000}
MANIFEST = {
    "name": "cloud",
    "version": "1.0.0",
    "contextFileName": "CLOUD.md",
    "excludeTools": ["run_shell_command"],
    "mcpServers": {"api": {"command": "node", "args": ["${extensionPath}${/}server.js"]}},
}
EXTENSION = {
    **skill("deploy"),
    "gemini-extension.json": json.dumps(MANIFEST),
    "CLOUD.md": "CONTEXT-TEXT\n",
    "server.js": "",
    "check.sh": "",
    "agents/scout.md": page(
        "Look.\n", name="scout", description="Looks.", tools=["read_file", "grep_search"]
    ),
    "commands/gcs/sync.toml": 'description = "Syncs."\nprompt = "Sync {{args}} for $1 after !{git status}."\n',
    "hooks/hooks.json": json.dumps({"hooks": {"BeforeTool": [{"matcher": "write_file", "hooks": [HOOK]}]}}),
}


def test_an_extension_is_a_source(project, corpus):
    report = project.install(corpus(EXTENSION), "--verbose", harnesses="claude,gemini").text

    ids = {
        "skill/deploy",
        "rule/cloud-cloud",
        "agent/scout",
        "command/gcs-sync",
        "mcp/api",
        "hook/cloud-gemini-before-tool",
    }
    assert project.items().keys() == ids
    assert "CONTEXT-TEXT" in project.text("AGENTS.md")
    assert project.data(".claude/agents/scout.md")["tools"] == "Read, Grep"
    assert "Sync $ARGUMENTS for \\$1 after !`git status`." in project.text(".claude/commands/gcs-sync.md")
    prompt = project.data(".gemini/commands/gcs-sync.toml")["prompt"]
    assert prompt.strip() == "Sync {{args}} for $1 after !{git status}."
    (group,) = project.data(SETTINGS)["hooks"]["BeforeTool"]
    assert (group["matcher"], group["hooks"][0]["timeout"]) == ("write_file", 5000)
    assert "extensionPath" not in str(project.snapshot().get(".mcp.json"))
    assert "excluded tools" in report


def test_beside_another_manifest_an_extension_brings_nothing_again(project, corpus):
    files = {
        ".claude-plugin/plugin.json": '{"name": "cloud"}',
        "gemini-extension.json": '{"name": "cloud"}',
        "GEMINI.md": "Use the skills.\n",
        "commands/sync.md": page("Sync.\n", description="Syncs."),
        "commands/sync.toml": 'prompt = "Sync."\n',
    }

    project.install(corpus(files))

    assert list(project.items()) == ["command/sync"]


def test_a_toml_command_without_a_prompt_is_named(project, corpus):
    source = corpus({**skill("fine"), ".gemini/commands/empty.toml": 'description = "D."\n'})

    message = project.refuses("install", source, "--harnesses", "gemini")

    assert "empty.toml" in message
    assert "needs a `prompt`" in message


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (page("x!{echo `id` {a {b}}}\n", dialect="gemini"), "echo `id` {a {b}}"),
        (page("Hello.\n", harnesses={"gemini": {"prompt": "!{id}"}}), "!{id}"),
    ],
)
def test_every_expansion_counts_as_code(project, corpus, text, shown):
    source = corpus({"commands/run.md": text})

    assert shown in project.run("show", source).text


@pytest.mark.parametrize("path", [".gemini/commands/run.toml", ".qwen/commands/run.md"])
def test_text_that_looks_like_an_expansion_stays_text(project, corpus, path):
    report = project.install(
        corpus({"commands/run.md": page("!{id} @{.env}\n", description="D.")}), "--verbose"
    ).text

    assert "! {id} @ {.env}" in project.text(path)
    assert "got a space" in report


@pytest.mark.parametrize(
    ("own", "names"),
    [
        ({}, ["GEMINI.md", "AGENTS.md"]),
        ({SETTINGS: '{"context": {"fileName": "TEAM.md"}}\n'}, ["TEAM.md", "AGENTS.md"]),
        ({SETTINGS: '{"context": {"fileName": ["A.md", "B.md"]}}\n'}, ["A.md", "B.md", "AGENTS.md"]),
        ({SETTINGS: '{"context": {"fileName": "AGENTS.md"}}\n'}, "AGENTS.md"),
        ({"GEMINI.md": "@AGENTS.md\n", "AGENTS.md": "Ours.\n", SETTINGS: "{}\n"}, None),
    ],
)
def test_gemini_is_told_of_agents_md_unless_it_reads_that_already(project, corpus, own, names):
    project.write(own)
    before = project.snapshot()

    project.install(corpus(RULE), harnesses="gemini")

    assert "UNIVERSAL-RULE" in project.text("AGENTS.md")
    assert project.data(SETTINGS).get("context", {}).get("fileName") == names
    project.run("status", "--check")
    project.run("uninstall")
    assert {path: project.snapshot()[path] for path in own} == {path: before[path] for path in own}


@pytest.mark.parametrize(
    ("own", "source", "names"),
    [
        ({"GEMINI.md": "Ours.\n"}, RULE, ["GEMINI.md", ".gemini/skillkit-always.md"]),
        ({}, skill("tidy"), ["GEMINI.md", "AGENTS.md"]),
    ],
    ids=["a-copy", "no-rules"],
)
def test_the_users_text_in_agents_md_reaches_gemini_once(project, corpus, own, source, names):
    project.write({"AGENTS.md": "Ours.\n", **own})

    project.install(corpus(source), harnesses="copilot,gemini")

    assert project.data(SETTINGS)["context"]["fileName"] == names
    project.run("status", "--check")


@pytest.mark.parametrize("name", ["gemini", "qwen"])
@pytest.mark.parametrize(("options", "scope"), [([], "workspace"), (["--user"], "user")])
def test_install_says_how_to_switch_off_the_extension_of_a_packed_source(
    project, corpus, home, name, options, scope
):
    source = corpus({**RULE, "corpus.toml": 'name = "kit"\nversion = "1.0.0"\n'})

    report = project.install(source, *options, harnesses=name).text

    assert f"{name} extensions disable kit --scope {scope}" in report


def test_a_project_that_names_its_harnesses_keeps_exactly_those(project, corpus):
    project.install(corpus(RULE), harnesses="claude")
    project.write({".gemini/settings.json": "{}\n", "QWEN.md": "Ours.\n"})

    project.run("install")

    assert project.data("skillkit.toml")["harnesses"] == ["claude"]
    assert (project.text(SETTINGS), project.text("QWEN.md")) == ("{}\n", "Ours.\n")


def test_a_plugin_of_the_users_prevails_over_ours(project, corpus, tmp_path, monkeypatch):
    code = """
from skillkit import Harness
from skillkit.declarative import Declaration, InstructionsFile

skillkit_declaration = Declaration(
    Harness("Mine", instructions=lambda files: []), project=[InstructionsFile("MINE.md")]
)
"""
    monkeypatch.syspath_prepend(write(tmp_path / "site", installed("my_own_gemini", code, "gemini")))

    result = project.install(corpus(RULE), harnesses="gemini")

    assert "the plugin 'gemini' from my_own_gemini is used in place of skillkit's own" in result.err
    assert "UNIVERSAL-RULE" in project.text("MINE.md")
    assert not (project / ".gemini").exists()
