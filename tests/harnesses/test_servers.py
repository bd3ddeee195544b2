"""A plugin's MCP servers in the real harnesses."""

import json
import shutil
from contextlib import contextmanager
from http.server import ThreadingHTTPServer
from pathlib import Path
from queue import Queue
from threading import Thread
from urllib.parse import urlsplit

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
    # These read only the settings beside them.
    start = clone.root if harness.name in ("gemini", "pi", "qwen") else clone / "src/deep"

    transcript = harness.run(clone.root, *calls(), cwd=start, env={"TOKEN": "secret"})

    assert_servers_work(transcript, owner=clone.root, project=clone.root, start=start)
    assert ".skillkit" not in git(clone.root, "status", "--porcelain")


def test_they_work_for_a_user(harness, project, plugin, home):
    project.install(plugin, "--user", harnesses=harness.name)
    shutil.rmtree(plugin)
    transcript = harness.run(project.root, *calls(), home=home, env={"TOKEN": "secret"})
    assert_servers_work(transcript, owner=home, project=project.root, start=project.root)


def test_they_work_from_a_package(harness, project, plugin, harness_home, offline, tmp_path):
    out = tmp_path / "packed tree"
    report = project.run("pack", plugin, "--out", out, "--harnesses", harness.name, "--json").json
    shutil.rmtree(plugin)
    for step in report["steps"]:
        if step["command"]:
            harness.command(project.root, harness_home, *step["command"])

    prefix = "plugin_kit_" if harness.name == "claude" else ""
    transcript = harness.run(project.root, *calls(prefix), home=harness_home, env={"TOKEN": "secret"})

    assert_servers_work(transcript, owner=harness_home, project=project.root, start=project.root)


@contextmanager
def serve_sse():
    """The older transport, in which the answers to all posts come down one open stream."""
    streams = []

    class Handler(mcp_server.Handler):
        def do_GET(self):
            if self.path != "/sse":
                return self.send_error(404)
            streams.append(answers := Queue())
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            self.wfile.write(f"event: endpoint\ndata: /post/{streams.index(answers)}\n\n".encode())
            for answer in iter(answers.get, None):
                self.wfile.write(f"event: message\ndata: {answer}\n\n".encode())
            return None

        def do_POST(self):
            message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if not self.path.startswith("/post/"):
                return self.send_error(405)
            if answer := mcp_server.answer(message, "sse"):
                streams[int(self.path.removeprefix("/post/"))].put(answer)
            self.send_response(202)
            self.send_header("Content-Length", "0")
            return self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/sse"
        finally:
            server.shutdown()
            for answers in streams:
                answers.put(None)


def test_remote_servers_connect_with_all_their_settings(harness, project, corpus, offline):
    """The server asks for no sign-in, so this shows only that each harness accepts the OAuth settings."""
    oauth = {
        "clientId": "kit",
        "clientSecret": "public",
        "scopes": "read write",
        "callbackPort": 8765,
        "callbackUrl": "http://127.0.0.1:8765/callback",
    }
    with mcp_server.serve_http() as url, serve_sse() as sse_url:
        port = str(urlsplit(url).port)
        servers = {
            "signed": {"type": "http", "url": url, "oauth": oauth},
            "moved": {
                "type": "http",
                "url": f"${{ADDRESS:-{url}}}",
                "headers": {"X-Echo-Secret": "${TOKEN}"},
            },
            "scoped": {"type": "http", "url": url, "oauth": {"scopes": "read", "clientSecret": "alone"}},
            "port": {"type": "http", "url": url.replace(port, "${PORT}")},
            "older": {"type": "sse", "url": sse_url},
        }
        files = {".claude-plugin/plugin.json": '{"name": "kit"}', ".mcp.json": json.dumps(servers)}
        report = project.install(corpus(files), "--verbose").out
        names = list(servers)
        if harness.name in ("codex", "pi"):
            assert "not delivered: the transport `sse` is not supported" in report
            names.remove("older")
        assert "copilot: it skips this server, since the URL is not valid until" in report
        script = [CallMcp(name, "echo", {"text": name}) for name in names]
        transcript = harness.run(project.root, *script, env={"TOKEN": "secret", "PORT": port})

    assert "echo:signed:" in transcript.last
    assert "echo:scoped:" in transcript.last
    assert ("echo:moved:secret" in transcript.last) == (harness.name != "copilot")
    assert ("echo:older:sse" in transcript.last) == ("older" in names)
    assert ("echo:port:" in transcript.last) == (harness.name in ("claude", "gemini", "opencode", "qwen"))
