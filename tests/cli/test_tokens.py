"""Tokens in MCP settings, servers that cannot start, and an unprotected .env. Every token is made up."""

import sys

import pytest

from skillkit.formats import toml_value
from support import cli, commit

TOKEN = "madeUp0123456789madeUp0123"
URL = "https://docs.example.com/mcp"


def server(**fields):
    return f"[mcp]\ndocs = {toml_value(fields if 'url' in fields else {'command': 'docs', **fields})}\n"


def flat(result):
    return " ".join(result.text.split())


@pytest.mark.parametrize(
    ("fields", "key", "variable"),
    [
        ({"env": {"GITHUB_TOKEN": TOKEN}}, "env.GITHUB_TOKEN", "GITHUB_TOKEN"),
        ({"env": {"GH": f"ghp_{TOKEN}"}}, "env.GH", "GH"),
        ({"env": {"DB_URL": f"postgres://me:{TOKEN}@db/x"}}, "env.DB_URL", "DOCS_PASSWORD"),
        ({"env": {"KEY": f"${{API_KEY:-{TOKEN}}}"}}, "env.KEY", "API_KEY"),
        ({"args": ["--api-key", TOKEN]}, "args", "DOCS_API_KEY"),
        ({"args": [f"--token={TOKEN}"]}, "args", "DOCS_TOKEN"),
        ({"args": ["-e", f"MY_SECRET={TOKEN}"]}, "args", "MY_SECRET"),
        (
            {"url": URL, "headers": {"Authorization": f"Bearer {TOKEN}"}},
            "headers.Authorization",
            "DOCS_TOKEN",
        ),
        ({"url": URL, "headers": {"X-Api-Key": TOKEN}}, "headers.X-Api-Key", "DOCS_API_KEY"),
        ({"url": f"{URL}?a=1&api_key={TOKEN}"}, "url", "DOCS_API_KEY"),
        ({"url": URL, "oauth": {"client_secret": TOKEN}}, "oauth.client_secret", "DOCS_CLIENT_SECRET"),
        ({"overrides": {"claude": {"env": {"PAT": TOKEN}}}}, "overrides.claude.env.PAT", "PAT"),
    ],
)
def test_a_token_is_named_and_not_shown(project, corpus, fields, key, variable):
    source = corpus({"corpus.toml": server(**fields)})

    for text in (flat(project.install(source, harnesses="claude")), flat(cli("lint", source, code=None))):
        assert f"`{key}` seems to hold a token" in text
        assert f"`${{{variable}}}`" in text
        assert TOKEN not in text


def test_what_only_looks_like_a_token_is_not_named(project, corpus):
    env = {
        "GITHUB_TOKEN": "${GITHUB_TOKEN}",
        "API_KEY": "your-api-key-here",
        "MAX_TOKENS": "100000000",
        "AUTH": "required",
        "SSH_KEY": "~/.ssh/id_ed25519",
        "PUBLIC_KEY": TOKEN,
        "DB_URL": "postgres://me:${PASSWORD}@db/x",
    }
    args = [
        "-e",
        "GITHUB_TOKEN",
        "--token",
        "--verbose1",
        "sk-learn-model-server-package",
        "Bearer ${A_TOKEN}",
    ]
    source = corpus({"corpus.toml": server(env=env, args=args)})

    assert "hold a token" not in flat(project.install(source)) + flat(cli("lint", source, code=None))


def test_a_token_in_the_projects_overrides_is_named(project, corpus):
    project.install(corpus({"corpus.toml": server()}), harnesses="claude")
    override = f'[mcp.docs.overrides.claude]\nenv = {{ TOKEN = "{TOKEN}" }}\n'
    project.write({"skillkit.toml": project.text("skillkit.toml") + override})

    assert "`overrides.claude.env.TOKEN` seems to hold a token" in flat(project.run("install"))


def test_the_request_for_consent_shows_the_command_and_not_the_token(project, corpus, home):
    source = corpus({"corpus.toml": server(env={"TOKEN": TOKEN}, args=["serve"])})
    commit(source)

    text = flat(project.install(source.as_uri(), code=1))

    assert "docs serve" in text
    assert TOKEN not in text


def doctor(project, manifest):
    project.write({".skillkit/corpus.toml": manifest, "skillkit.toml": "sources = []\n"})
    project.install(harnesses="cursor")
    return flat(project.run("doctor", code=None))


def test_doctor_reports_a_missing_command_and_unset_variables(project, home, monkeypatch):
    monkeypatch.setenv("SET_ONE", TOKEN)
    args = ["${SET_ONE}", "${UNSET_ONE}", "${UNSET_TWO:-x}", "${workspaceFolder}", "${CLAUDE_PROJECT_DIR}"]

    text = doctor(project, server(command="no-such-program", args=args))

    assert "its command no-such-program is missing" in text
    assert "not set: UNSET_ONE " in text
    assert "UNSET_TWO" not in text
    assert TOKEN not in text


@pytest.mark.parametrize(
    "fields",
    [
        {"command": sys.executable},
        {"command": "./run", "cwd": "tools"},
        {"command": "${workspaceFolder}/tools/run"},
        {"command": "no-such-program", "overrides": {"cursor": {"enabled": False}}},
    ],
)
def test_doctor_finds_a_command_where_the_server_would(project, home, fields):
    project.write({"tools/run": "#!/bin/sh\n"})
    (project / "tools/run").chmod(0o755)

    assert "MCP server 'docs'" not in doctor(project, server(**fields))


def test_doctor_suggests_secrets_until_each_env_file_is_covered(project, home):
    project.write(
        dict.fromkeys([".env", "web/.env.local", ".env.example", "node_modules/a/.env"], f"A={TOKEN}\n")
    )

    text = doctor(project, "")
    assert "the values in .env, web/.env.local from the model" in text
    assert "[secrets]" in text
    assert TOKEN not in text
    assert "the values in web/.env.local from" in doctor(project, '[secrets]\nfiles = [".env"]\n')
    assert "from the model" not in doctor(project, '[secrets]\nfiles = [".env", "!.env.local"]\n')
