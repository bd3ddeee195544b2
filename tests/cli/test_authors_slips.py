"""A slip in a plugin or in a settings file is named, and never leaves a thing silently without effect."""

import json

import pytest

from support import skill
from support.kit import command, plugin

pytestmark = pytest.mark.usefixtures("home")
ATTENTION = "Needs your attention"


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        *(
            (name, "write the name alone: 'DEPLOY_TOKEN'")
            for name in (
                "$DEPLOY_TOKEN",
                " ${DEPLOY_TOKEN}",
                "%DEPLOY_TOKEN%",
                "$env:DEPLOY_TOKEN",
                "{env:DEPLOY_TOKEN}",
            )
        ),
        ("$*_KEY", "write the name alone: '*_KEY'"),
        *(
            (name, "one in each string")
            for name in ("A, B", "A B", "A=hunter2", "API_.*", "KEY_?", "'A'", ".env", "**")
        ),
    ],
)
def test_a_secret_variable_that_would_hide_nothing_is_refused(name, advice, corpus, project):
    table = f"[secrets]\nvariables = [{json.dumps(name)}]\n"
    assert advice in project.refuses("install", corpus({"corpus.toml": table}), "--harnesses", "claude")
    project.write({"skillkit.toml": f'sources = []\nharnesses = ["claude"]\n{table}'})
    message = project.refuses("install", code=None)
    assert advice in message
    assert "hunter2" not in message


def test_spaces_around_a_secret_variable_do_not_count(corpus, project):
    project.install(corpus({"corpus.toml": '[secrets]\nvariables = [" DEPLOY_TOKEN "]'}), harnesses="claude")
    assert project.data(".skillkit/managed/secrets.json")["variables"] == ["DEPLOY_TOKEN"]


@pytest.mark.parametrize("glob", ["$HOME/.netrc", "${HOME}/.netrc", "%USERPROFILE%/.netrc"])
def test_a_secret_file_below_a_variable_is_refused(glob, corpus, project):
    source = corpus({"corpus.toml": f'[secrets]\nfiles = [".env", "{glob}"]'})
    assert "`~/` is the home folder" in project.refuses("install", source)


@pytest.mark.parametrize(
    ("event", "group", "note"),
    [
        (
            "PreTooluse",
            command("true"),
            "'PreTooluse' is unknown, so the hook may never run; did you mean 'PreToolUse'?",
        ),
        ("SesionStart", command("true"), "did you mean 'SessionStart'?"),
        ("WhenItRains", command("true"), "the event 'WhenItRains' is unknown, so the hook may never run ("),
        (
            "Stop",
            command("true", type="COMMAND"),
            "'COMMAND' is unknown, so the hook may never run; did you mean 'command'?",
        ),
        ("Stop", command("true", timout=5), "did you mean 'timeout'?"),
        ("PreToolUse", command("true") | {"matchers": "Bash"}, "did you mean 'matcher'?"),
    ],
)
def test_a_misspelling_in_a_hooks_file_is_named(event, group, note, corpus, project):
    source = corpus(plugin({event: group}, version="1.0.0"))
    assert note in project.install(source, harnesses="claude").out
    assert event in project.data(".claude/settings.json")["hooks"]
    assert note in project.run("pack", source, "--out", "out", "--harnesses", "claude").out


def test_rare_events_and_types_are_no_misspellings(corpus, project):
    hooks = {
        "PostCompact": command("true"),
        "Stop": {"hooks": [{"type": "prompt", "prompt": "Done?", "model": "haiku"}]},
    }
    assert ATTENTION not in project.install(corpus(plugin(hooks)), harnesses="claude").out


def test_an_extension_has_events_of_its_own(corpus, project):
    hooks = {"hooks": {"BeforeTool": [command("true")], "Aftertool": [command("true")]}}
    source = corpus({"gemini-extension.json": '{"name": "kit"}', "hooks/hooks.json": json.dumps(hooks)})
    report = project.install(source, harnesses="claude").out
    assert "did you mean 'AfterTool'?" in report
    assert "'BeforeTool'" not in report


def with_hook(line):
    table = f'version = "1.0.0"\n[[hooks]]\nid = "hello"\nevent = "start"\n{line}\n'
    return {"corpus.toml": table, "hooks/hello.sh": "echo hello\n"}


@pytest.mark.parametrize("words", [["hooks/hello.sh"], ["./hooks/hello.sh", "-v"], ["sh", "hooks/hello.sh"]])
def test_a_command_that_names_a_script_of_the_corpus_is_told_to_use_script(words, corpus, project):
    source = corpus(with_hook(f"command = {json.dumps(words)}"))
    assert "use `script = " in project.install(source, harnesses="claude").out
    assert "use `script = " in project.run("pack", source, "--out", "out", "--harnesses", "claude").out


@pytest.mark.parametrize(
    "line",
    ['script = "hooks/hello.sh"', 'command = ["ls", "hooks", "corpus.toml"]', f'command = ["{"x" * 5000}"]'],
)
def test_other_hooks_get_no_such_advice(line, corpus, project):
    assert ATTENTION not in project.install(corpus(with_hook(line)), harnesses="claude").out


def test_a_command_may_name_a_script_that_the_project_has_too(corpus, project):
    project.write({"hooks/hello.sh": "echo ours\n"})
    source = corpus(with_hook('command = ["hooks/hello.sh"]'))
    assert ATTENTION not in project.install(source, harnesses="claude").out


def test_a_gate_that_names_a_script_of_the_corpus_is_named(corpus, project):
    source = corpus({"corpus.toml": '[[gates]]\nid = "a"\ncommand = ["sh", "check.sh"]', "check.sh": "true"})
    assert "check.sh is not installed; the project must" in project.install(source, harnesses="claude").out


@pytest.mark.parametrize("harness", ["gemini", "qwen"])
@pytest.mark.parametrize("value", ["GONE.md", ["HERE.md", "GONE.md"], "../GONE.md", "GONE.md\0"])
def test_a_missing_context_file_is_named(harness, value, corpus, project):
    manifest = json.dumps({"name": "kit", "contextFileName": value})
    source = corpus({f"{harness}-extension.json": manifest, "HERE.md": "Here.\n", **skill("a")})
    report = project.install(source, harnesses="claude").out
    assert "GONE.md' is no file of the source" in report
    assert "HERE.md'" not in report


def test_an_extension_needs_no_context_file(corpus, project):
    source = corpus({"gemini-extension.json": '{"name": "kit"}', **skill("a")})
    assert "contextFileName" not in project.install(source, harnesses="claude").out


def test_a_description_from_a_prompt_has_no_foreign_placeholder(corpus, project):
    files = {"gemini-extension.json": '{"name": "kit"}', "commands/go.toml": 'prompt = "Review {{args}}."'}
    project.install(corpus(files), harnesses="claude")
    assert project.data(".claude/commands/go.md")["description"] == "Review $ARGUMENTS."


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" \n", "hooks.json: is not valid JSON: it is empty"),
        ('{\n"hooks": {},\n\n}', ":2: is not valid JSON: it has a trailing comma"),
        ('{"hooks": {"Stop": [{},\n]}}', ":1: is not valid JSON: it has a trailing comma"),
        ('{\n// none\n"hooks": {}}', ":2: is not valid JSON: it has a comment"),
        ('{"hooks": {}} /* end */', "it has a comment"),
        ("{'hooks': {}}", "double quotes"),
        ("{\n<<<<<<< HEAD\n}", "merge conflict"),
        ('{"hooks": ,}', "Expecting value"),
    ],
)
def test_a_json_error_names_its_cause(text, message, corpus, project):
    assert message in project.refuses("install", corpus(plugin(files={"hooks/hooks.json": text})))
