"""A plugin's MCP servers in the real harnesses."""

import json
import shutil
from pathlib import Path

import pytest

from skillkit.headless import CallMcp
from support import git, mcp_server

pytestmark = pytest.mark.harness

# It tells what it was started with, through a file in its data folder.
SERVER = """#!/usr/bin/env python3
import json, os, sys
sys.dont_write_bytecode = True
import mcp_server

with open(os.path.join(os.environ["CLAUDE_PLUGIN_DATA"], sys.argv[1]), "w") as report:
    json.dump({"args": sys.argv[2:], "cwd": os.getcwd(), "env": dict(os.environ)}, report)
mcp_server.serve_stdio()
"""
ODD_TEXT = "$HOME {env:HOME} !`date` 'a' \"b\" \\"
SERVERS = {
    "near": {
        "command": "${CLAUDE_PLUGIN_ROOT}/server.py",
        "args": ["near", "${PLUGIN_DATA}/db", "${CLAUDE_PROJECT_DIR}", "${workspaceFolder}", ODD_TEXT],
        "env": {"ECHO_SECRET": "${TOKEN}-${UNSET:-fallback}", "RULES": "${PLUGIN_ROOT}/rules"},
        "unheardOf": True,
    },
    "inside": {"command": "python3", "args": ["server.py", "inside"], "cwd": "."},
}


@pytest.fixture
def plugin(corpus):
    files = {
        ".claude-plugin/plugin.json": '{"name": "kit"}',
        ".mcp.json": json.dumps(SERVERS),
        "server.py": SERVER,
        "mcp_server.py": Path(mcp_server.__file__).read_bytes(),
    }
    source = corpus(files, "kit")
    (source / "server.py").chmod(0o755)
    return source


def assert_servers_work(transcript, *, owner, project, start):
    """`owner` holds `.skillkit/state`, and `start` is where the harness was started."""
    assert "echo:one:secret-fallback" in transcript.last
    assert "echo:two:" in transcript.last
    data = owner / ".skillkit/state/data/kit"
    near, inside = (json.loads((data / name).read_text()) for name in SERVERS)
    root = near["env"]["CLAUDE_PLUGIN_ROOT"]
    assert near["args"] == [f"{data}/db", str(project), str(project), ODD_TEXT]
    assert (near["cwd"], inside["cwd"]) == (str(start), root)
    assert near["env"]["RULES"] == f"{root}/rules"
    assert near["env"]["CLAUDE_PROJECT_DIR"] == str(project)
    assert (near["env"]["PLUGIN_ROOT"], near["env"]["PLUGIN_DATA"]) == (root, str(data))


def calls(prefix=""):
    return CallMcp(f"{prefix}near", "echo", {"text": "one"}), CallMcp(
        f"{prefix}inside", "echo", {"text": "two"}
    )


def test_a_plugins_servers_work_from_a_subfolder_of_a_clone(harness, project, plugin, tmp_path):
    project.write({"src/deep/a.txt": ""})
    project.install(plugin)
    clone = project.clone(tmp_path / "their $clone")
    shutil.rmtree(plugin)
    shutil.rmtree(project.root)
    start = clone.root if harness.name == "pi" else clone / "src/deep"  # Pi reads only the `.pi` beside it.

    transcript = harness.run(clone.root, *calls(), cwd=start, env={"TOKEN": "secret"})

    assert_servers_work(transcript, owner=clone.root, project=clone.root, start=start)
    assert ".skillkit" not in git(clone.root, "status", "--porcelain")
