"""MCP servers: reading each format, fitting them to each harness, the launcher, and consent."""

import json
import os
import subprocess
import sys

import pytest

from support import HARNESSES, commit, write
from support.manual import examples

pytestmark = pytest.mark.usefixtures("home")
FILES = {
    "gemini": (".gemini/settings.json", "mcpServers"),
    "qwen": (".qwen/settings.json", "mcpServers"),
    "claude": (".mcp.json", "mcpServers"),
    "codex": (".codex/config.toml", "mcp_servers"),
    "copilot": (".github/mcp.json", "mcpServers"),
    "cursor": (".cursor/mcp.json", "mcpServers"),
    "opencode": (".opencode/opencode.json", "mcp"),
    "pi": (".pi/mcp.json", "mcpServers"),
}
NOT_CLAUDE = ",".join(name for name in HARNESSES if name != "claude")
MANIFEST = '{"name": "kit"}'
AGENT_PLUGIN = '{"$schema": "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json", "name": "kit"}'
REPORT = "import json, os, sys; print(json.dumps([sys.argv[1:], os.getcwd(), dict(os.environ)]))\n"
URL = "https://example.invalid/mcp"
ROOT = ".skillkit/managed/sources/kit"


@pytest.fixture
def plugin(corpus):
    def make(servers, manifest=".claude-plugin/plugin.json", file=".mcp.json"):
        return corpus({manifest: MANIFEST, file: json.dumps(servers), "report.py": REPORT}, "kit")

    return make


def entries(project, harness):
    path, key = FILES[harness]
    return project.data(path).get(key, {}) if (project / path).exists() else {}


def notes(project, source, harnesses="all"):
    """Installs, and gives each note as one line."""
    report = project.install(source, "--json", harnesses=harnesses).json
    return [f"{note['harness']}: {note['message']} ({note['item']})" for note in report["notes"]]


def start(project, harness="claude", **env):
    """Runs the entry of the server `s` from a subfolder. Gives its arguments, folder and environment."""
    entry = entries(project, harness)["s"]
    command = entry["command"] if harness == "opencode" else [entry["command"], *entry["args"]]
    if harness == "cursor":
        command = [word.replace("${workspaceFolder}", str(project.root)) for word in command]
    folder = write(project / "src", {})
    python = os.environ.get("SKILLKIT_OLDEST_PYTHON", sys.executable)
    return json.loads(subprocess.check_output([python, *command[1:]], cwd=folder, env=os.environ | env))


def reporter(*arguments, **fields):
    return {"s": {"command": sys.executable, "args": list(arguments), **fields}}


@pytest.mark.parametrize(
    ("files", "starts_in"),
    [
        ({".claude-plugin/plugin.json": MANIFEST, ".mcp.json": "WRAPPED"}, "src"),
        ({".claude-plugin/plugin.json": '{"name": "kit", "mcpServers": BARE}'}, "src"),
        ({".codex-plugin/plugin.json": '{"name": "kit", "mcpServers": "./s.json"}', "s.json": "BARE"}, "src"),
        ({".cursor-plugin/plugin.json": MANIFEST, "mcp.json": "WRAPPED"}, "src"),
        ({".github/plugin/plugin.json": MANIFEST, ".mcp.json": "BARE"}, ROOT),
        ({"plugin.json": AGENT_PLUGIN, "mcp.json": "WRAPPED"}, ROOT),
    ],
)
def test_a_server_starts_from_each_layout(project, corpus, files, starts_in):
    bare = json.dumps(reporter("${PLUGIN_ROOT}/report.py", "${CLAUDE_PLUGIN_DATA}"))
    wrapped = f'{{"mcpServers": {bare}}}'
    files = {name: text.replace("BARE", bare).replace("WRAPPED", wrapped) for name, text in files.items()}
    project.install(corpus({**files, "report.py": REPORT}, "kit"))
    for harness in ("claude", "codex", "cursor", "opencode", "pi"):
        arguments, cwd, _ = start(project, harness)
        assert (arguments, cwd) == ([str(project / ".skillkit/state/data/kit")], str(project / starts_in))
        assert str(project.root.parent) not in project.text(FILES[harness][0])


def test_uninstall_takes_the_launcher_away(project, plugin):
    project.install(plugin(reporter("${CLAUDE_PLUGIN_ROOT}/report.py")))
    project.run("status", "--check")
    project.run("uninstall")
    assert project.snapshot() == {}


def test_a_server_that_needs_nothing_of_its_plugin_starts_directly(project, plugin):
    project.install(plugin({"s": {"command": "npx", "args": ["-y", "docs", 8080], "env": {"DEBUG": True}}}))
    expected = {"type": "stdio", "command": "npx", "args": ["-y", "docs", "8080"], "env": {"DEBUG": "true"}}
    assert entries(project, "claude") == {"s": expected}
    assert not (project / ".skillkit/managed/servers").exists()


def test_the_launcher_fills_in_variables_once_and_never_writes_them(project, plugin, monkeypatch):
    monkeypatch.setenv("TOKEN", "s3cret")
    words = ["${TOKEN}", "${EMPTY:-a b}", "${UNSET}", "${UNSET:-${PLUGIN_ROOT}/x}", "${env:ODD}", "$TOKEN"]
    project.install(plugin(reporter("${PLUGIN_ROOT}/report.py", *words, "${workspaceFolderBasename}${/}")))
    assert "s3cret" not in str(project.snapshot())
    assert entries(project, "codex")["s"]["env_vars"] == ["EMPTY", "ODD", "TOKEN", "UNSET"]
    arguments, _, _ = start(project, EMPTY="", ODD="${TOKEN}")
    assert arguments == ["s3cret", "a b", "", f"{project / ROOT}/x", "${TOKEN}", "$TOKEN", "my project/"]


def test_cwd_and_env_file_in_our_own_format(project, corpus):
    server = f"command = {json.dumps(sys.executable)}\nargs = ['report.py']\ncwd = 'tools'\nenv_file = '.env'"
    project.write({"tools/report.py": REPORT, ".env": "# Mine.\nexport A='x # y'\nB=2 # two\nC=file\r\n"})
    project.install(corpus({"corpus.toml": f"[mcp.s]\n{server}\nenv.C = 'table'"}))
    _, cwd, env = start(project)
    assert (cwd, env["A"], env["B"], env["C"]) == (str(project / "tools"), "x # y", "2", "table")


def test_each_harness_uses_what_it_has(project, corpus):
    servers = """
        mcp.default = { command = "serve", env = { MODE = "${MODE:-fast}" } }
        mcp.folder = { command = "serve", cwd = "/srv" }
        mcp.workspace = { command = "serve", args = ["${workspaceFolder}"], env_file = ".env" }
    """
    project.install(corpus({"corpus.toml": servers}), harnesses=NOT_CLAUDE)
    direct = {
        harness: [name for name, entry in entries(project, harness).items() if "launch.py" not in str(entry)]
        for harness in NOT_CLAUDE.split(",")
    }
    assert direct == {
        "codex": ["folder"],
        "copilot": ["default", "folder"],
        "cursor": ["workspace"],
        "gemini": ["default", "folder"],
        "opencode": ["folder"],
        "pi": ["folder"],
        "qwen": ["folder"],
    }
    assert entries(project, "cursor")["workspace"]["args"] == ["${workspaceFolder}"]
    assert entries(project, "cursor")["workspace"]["envFile"] == ".env"
    assert entries(project, "codex")["folder"]["cwd"] == "/srv"


@pytest.mark.parametrize(
    "spelling",
    [
        {"oauth": {"clientId": "id", "scopes": "a b"}},
        {"oauth": {"clientId": "id", "scope": "a b"}},
        {"oauth": {"client_id": "id"}, "scopes": ["a", "b"]},
        {"auth": {"CLIENT_ID": "id", "scopes": ["a", "b"]}},
        {"oauthClientId": "id", "oauthScopes": ["a", "b"]},
    ],
)
def test_oauth_settings_go_from_any_spelling_to_each(project, plugin, spelling):
    project.install(plugin({"s": {"type": "streamable-http", "url": URL, **spelling}}))
    assert entries(project, "claude")["s"] == {
        "type": "http",
        "url": URL,
        "oauth": {"clientId": "id", "scopes": "a b"},
        "oauthClientId": "id",  # for Copilot, which reads this file too
        "oauthScopes": ["a", "b"],
    }
    assert entries(project, "codex")["s"] == {"url": URL, "oauth": {"client_id": "id"}, "scopes": ["a", "b"]}
    assert entries(project, "cursor")["s"] == {"url": URL, "auth": {"CLIENT_ID": "id", "scopes": ["a", "b"]}}
    for harness in ("opencode", "pi"):
        assert entries(project, harness)["s"]["oauth"] == {"clientId": "id", "scope": "a b"}


def test_what_a_harness_lacks_is_named(project, plugin):
    servers = {
        "old": {"type": "sse", "url": URL},
        "secret": {"url": URL, "oauth": {"clientId": "id", "clientSecret": "${SECRET}", "xaa": True}},
        "asks": {"url": URL, "headers": {"Key": "${input:key}", "Root": "${CLAUDE_PROJECT_DIR}"}},
        "helped": {"url": URL, "headersHelper": "${CLAUDE_PLUGIN_ROOT}/report.py"},
    }
    assert set(notes(project, plugin(servers))) >= {
        "codex: not delivered: the transport `sse` is not supported (mcp/old)",
        "pi: not delivered: the transport `sse` is not supported (mcp/old)",
        "claude: `oauth.client_secret` has no equivalent (mcp/secret)",
        "codex: `client_secret` is left out, since it cannot hold a variable (mcp/secret)",
        "opencode: `oauth.xaa` has no equivalent (mcp/secret)",
        "claude: ${input:key} is not filled in (mcp/asks)",
        "cursor: ${CLAUDE_PROJECT_DIR} is not filled in (mcp/asks)",
        "claude: `headersHelper` finds the plugin's files only from the project's root (mcp/helped)",
        "copilot: `headersHelper` has no equivalent (mcp/helped)",
    }
    at_home = entries(project, "claude")
    assert at_home["old"]["type"] == "sse"
    assert at_home["secret"]["oauth"] == {"clientId": "id", "xaa": True}
    assert at_home["helped"]["headersHelper"] == f"{ROOT}/report.py"
    assert entries(project, "cursor")["secret"]["auth"]["CLIENT_SECRET"] == "${env:SECRET}"
    assert "headersHelper" not in entries(project, "opencode")["helped"]


def test_other_harnesses_spellings_are_translated(project, plugin):
    server = {"url": URL, "bearer_token_env_var": "T", "env_http_headers": {"K": "K"}, "tool_timeout_sec": 9}
    project.install(plugin({"s": server}, ".codex-plugin/plugin.json"))
    assert entries(project, "codex")["s"] == server
    assert entries(project, "claude")["s"]["headers"] == {"Authorization": "Bearer ${T}", "K": "${K}"}


def test_copilots_variables_need_no_braces(project, plugin):
    project.install(plugin({"s": {"url": URL, "headers": {"Key": "$KEY"}}}, "plugin.json"))
    assert entries(project, "opencode")["s"]["headers"] == {"Key": "{env:KEY}"}


def test_a_second_manifest_overrides_for_its_harness(project, plugin):
    plugin({"s": {"command": "serve", "env": {"ONLY": "claude"}}, "t": {"command": "serve"}})
    theirs = {"s": {"command": "serve", "args": ["--cursor"], "env": {"A": "b"}}, "t": {"url": URL}}
    project.install(plugin(theirs, ".cursor-plugin/plugin.json", "mcp.json"))
    assert entries(project, "cursor")["s"] == {"type": "stdio", **theirs["s"]}
    assert entries(project, "cursor")["t"] == {"url": URL}
    assert entries(project, "codex")["s"] == {"command": "serve", "env": {"ONLY": "claude"}}


def test_each_harness_keeps_the_oauth_client_that_was_registered_for_it(project, plugin):
    plugin({"s": {"url": URL, "oauth": {"clientId": "first", "callbackPort": "3118"}}})
    theirs = {"s": {"url": URL, "auth": {"CLIENT_ID": "second"}}}
    said = notes(project, plugin(theirs, ".cursor-plugin/plugin.json", "mcp.json"))
    assert entries(project, "claude")["s"]["oauth"] == {"clientId": "first", "callbackPort": 3118}
    assert entries(project, "cursor") == theirs
    assert not [note for note in said if note.startswith("cursor") and "mcp/s" in note]


def test_a_key_that_would_break_codexs_configuration_is_named(project, plugin):
    source = plugin({"s": {"command": "serve", "tools": ["*"]}}, ".codex-plugin/plugin.json")
    assert "codex: `tools` is left out, since it means something else here (mcp/s)" in notes(project, source)
    assert entries(project, "codex") == {"s": {"command": "serve"}}


def test_a_url_takes_its_default_where_the_variable_would_break_it(project, plugin):
    said = notes(project, plugin({"s": {"url": f"${{ADDRESS:-{URL}}}"}}), NOT_CLAUDE)
    for harness in NOT_CLAUDE.split(","):
        url = entries(project, harness)["s"]["httpUrl" if harness == "qwen" else "url"]
        if harness == "gemini":  # which fills in the default itself
            assert url == f"${{ADDRESS:-{URL}}}"
            continue
        assert url == URL
        assert (
            f"{harness}: its URL holds the default of $ADDRESS, and does not follow the variable (mcp/s)"
            in said
        )


OVERRIDES = f"""
    [mcp.s]
    command = "serve"
    env = {{ A = "1", B = "2" }}
    overrides.codex = {{ env.B = "3", startup_timeout_sec = 30, env_vars = ["C"] }}
    overrides.copilot.tools = ["find"]
    overrides.cursor.url = "{URL}"
    overrides.opencode.enabled = false
    overrides.pi.exposure = "deferred"
"""


def test_overrides_by_harness(project, corpus):
    said = notes(project, corpus({"corpus.toml": OVERRIDES}))
    assert entries(project, "codex")["s"] == {
        "command": "serve",
        "env": {"A": "1", "B": "3"},
        "startup_timeout_sec": 30,
        "env_vars": ["C"],
    }
    assert entries(project, "claude")["s"]["tools"] == ["find"]
    assert entries(project, "cursor")["s"] == {"url": URL}
    assert entries(project, "pi")["s"]["exposure"] == "deferred"
    assert not entries(project, "opencode")
    assert [note for note in said if "mcp/s" in note] == [
        "opencode: not delivered: its overrides switch it off (mcp/s)"
    ]


def test_a_project_overrides_a_plugins_server(project, plugin):
    settings = """
        mcp.s.overrides.codex.env.MODE = "slow"
        mcp.s.overrides.copilot.args = []
        mcp.gone.overrides.pi.timeout = 5
    """
    project.write({"skillkit.toml": settings})
    said = "\n".join(notes(project, plugin(reporter("${PLUGIN_ROOT}/report.py", env={"MODE": "fast"}))))
    assert [start(project, harness)[2]["MODE"] for harness in ("claude", "codex")] == ["fast", "slow"]
    assert "copilot: gets what Claude Code gets, since both read one file (mcp/s)" in said
    assert "overrides for the MCP server 'gone', which is not selected" in said


@pytest.mark.parametrize(
    ("file", "table", "message"),
    [
        ("corpus.toml", 'url = "u"\ncwd = "x"', "needs `command` for `cwd`"),
        ("corpus.toml", 'command = "c"\ntransport = "sse"', "needs `url` for `transport`"),
        (
            "corpus.toml",
            'command = "c"\noverrides.pi.args = "x"',
            "args: must be a list (in its overrides for pi)",
        ),
        ("skillkit.toml", "overrides.pi.headers.A = 'b'", "skillkit.toml: the MCP server 's' mixes"),
    ],
)
def test_a_mistake_in_our_own_format_is_refused(project, corpus, file, table, message):
    source = corpus({"corpus.toml": 'mcp.s.command = "c"'})
    write(source if file == "corpus.toml" else project.root, {file: f"[mcp.s]\n{table}"})
    assert message in project.refuses("install", source, "--harnesses", "pi")


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("serve", "must be a table"),
        ({}, "needs either `command` or `url`"),
        ({"command": "c", "url": URL}, "needs either `command` or `url`"),
        ({"type": "pigeon", "url": URL}, "has the unknown type 'pigeon'"),
        ({"command": "c", "args": "-y"}, "has a mistake in args: must be a list"),
        ({"url": URL, "oauth": {"callbackPort": "x"}}, "has a mistake in oauth.callback_port"),
    ],
)
def test_a_bad_entry_is_named_and_the_others_install(project, plugin, entry, cause):
    report = project.install(plugin({"bad": entry, "good": {"command": "serve"}})).out
    assert f"the MCP server 'bad' {cause}" in report
    assert list(entries(project, "claude")) == ["good"]


@pytest.mark.parametrize(
    "change",
    [
        {"report.py": "print('other')\n"},
        {"lib/helper.py": "new = True\n"},
        {".mcp.json": json.dumps(reporter("report.py", cwd="lib"))},
        {".mcp.json": json.dumps(reporter("report.py", cwd=".", envFile=".env"))},
        {".mcp.json": json.dumps(reporter("report.py", cwd=".", overrides={"pi": {"command": "other"}}))},
    ],
)
def test_a_change_behind_a_server_needs_trust_again(project, plugin, change):
    source = plugin(reporter("report.py", cwd="."))
    commit(source)
    project.install(source.as_uri(), "--trust")
    commit(write(source, {"README.md": "Better.\n"}))
    project.run("update")
    commit(write(source, change))
    assert "--trust" in project.refuses("update")
    project.run("update", "--trust")


def test_the_manuals_examples(project, corpus):
    manifest, settings = examples("mcp-servers", "toml")
    project.write({"skillkit.toml": settings})
    project.install(corpus({"corpus.toml": manifest}))
    assert entries(project, "codex")["docs"]["startup_timeout_sec"] == 30
    assert project.data(".skillkit/managed/servers/docs.codex.json")["env"]["MODE"] == "thorough"
    assert list(entries(project, "pi")) == ["tracker"]
