"""The package of the harness `agents`, against the schemas of Agent Plugins 1.0 and in a real client."""

import json
import subprocess
import sys

import jsonschema
import pytest

from skillkit.headless import CallMcp
from support import FIXTURES, Project, mcp_server, skill
from support.real import cached

pytestmark = pytest.mark.packaging
WITH_THE_SCHEMAS = "skillsaw==0.22.0"  # a linter that ships the specification's files; none of its code runs
SERVERS = """
license = "MIT"
keywords = ["a"]
[mcp]
plain = { command = "npx", args = ["docs"], env = { MODE = "on" } }
secret = { command = "docs", env = { TOKEN = "${TOKEN}" } }
path = { command = "/opt/docs" }
folder = { command = "docs", cwd = "site" }
remote = { url = "https://mcp.example/a", headers = { X-Team = "a" }, oauth.client_id = "b" }
old = { url = "http://[::1]:8000/sse", transport = "sse", overrides.agents.timeout = 3 }
reserved = { command = "docs", env = { PLUGIN_ROOT = "a" } }
header = { url = "https://mcp.example", headers = { Authorization = "${TOKEN}" } }
insecure = { url = "http://mcp.example" }
socket = { url = "wss://mcp.example", transport = "ws" }
"""


@pytest.fixture(scope="session")
def schemas():
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-compile", WITH_THE_SCHEMAS, "--target"]
    folder = cached(WITH_THE_SCHEMAS.encode(), lambda folder: subprocess.run([*pip, folder], check=True))
    return folder / "skillsaw/schemas/agent_plugins/v1_0_0"


def packed(project, source, schemas):
    """The servers, and what `pack` printed."""
    result = project.run("pack", source, "--out", "out", "--harnesses", "agents")
    for name in ("plugin", "mcp"):
        schema = json.loads((schemas / f"{name}.schema.json").read_bytes())
        jsonschema.validate(project.data(f"out/agents/{name}.json"), schema)
    return project.data("out/agents/mcp.json")["mcpServers"], result.out


def test_what_the_format_has_no_place_for_is_named(project, schemas):
    _, report = packed(project, FIXTURES / "every-kind", schemas)
    assert "Agent Plugins 1.0 has only skills and MCP servers (agent/builder" in report
    assert (project / "out/agents/skills/tidy/SKILL.md").exists()


def test_each_server_is_valid_or_named(project, corpus, schemas):
    servers, report = packed(project, corpus({"corpus.toml": SERVERS}), schemas)
    assert servers.pop("plain") == {
        "type": "stdio",
        "command": "npx",
        "args": ["docs"],
        "env": {"MODE": "on"},
    }
    assert servers.pop("remote") == {
        "type": "streamable-http",
        "url": "https://mcp.example/a",
        "headers": {"X-Team": "a"},
    }
    assert servers.pop("old") == {"type": "sse", "url": "http://[::1]:8000/sse"}
    assert {name: server["args"][2] for name, server in servers.items()} == dict.fromkeys(
        ["secret", "path", "folder"], "${PLUGIN_ROOT}/runtime/servers/launch.py"
    )
    for name in ("reserved", "header", "insecure", "socket"):
        assert [line for line in report.splitlines() if "not delivered" in line and f"mcp/{name}" in line]


def test_a_tree_inside_its_own_corpus_is_not_read_back(corpus):
    repository = Project(corpus({**skill("a"), "agents/scout.md": "Look.", "README.md": "About."}))
    repository.run("pack", ".", "--out", ".", "--harnesses", "agents")
    repository.run("pack", ".", "--out", ".", "--harnesses", "agents", "--check")


@pytest.mark.harness
def test_copilot_loads_its_skills_and_starts_its_servers(project, corpus, harnesses, harness_home, offline):
    server = f"command = {json.dumps(sys.executable)}\nargs = [{json.dumps(mcp_server.__file__)}]\n"
    files = {
        **skill("a", description="MARK-SKILL"),
        "corpus.toml": f'[mcp.near]\n{server}env.ECHO_SECRET = "${{KEY}}"',
    }
    out = project.root.parent / "out"
    project.run("pack", corpus(files), "--out", out, "--harnesses", "agents")
    copilot = harnesses["copilot"]
    env = {
        "COPILOT_HOME": str(harness_home / "kept"),
        "KEY": "key",
    }  # each run rewrites the usual config.json
    copilot.command(project.root, harness_home, "copilot", "plugin", "install", str(out / "agents"), env=env)

    transcript = copilot.run(
        project.root, CallMcp("near", "echo", {"text": "hi"}), home=harness_home, env=env
    )
    assert transcript.first.count("MARK-SKILL") == 1
    assert transcript.last.count("echo:hi:key") == 1
