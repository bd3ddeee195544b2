"""A real package index and a real npm registry, on loopback."""

import json
import shutil
import socket
import subprocess
import sys
import time
from base64 import b64encode
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from hashlib import sha1
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import requests

from support import write
from support.real import cached

PASSWORD = "pypi-dummyIndexToken"
MANIFEST = Path(__file__).parent / "registry" / "package.json"


@contextmanager
def serving(handler):
    """Yields the URL."""
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def relay(url, intercept):
    """Serves what `url` does. `intercept(request)` may answer instead, with a status and headers."""

    class Relay(BaseHTTPRequestHandler):
        def answer(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            content = b"{}"
            if own := intercept(self):
                status, headers = own
            else:
                options = {
                    "data": body,
                    "headers": dict(self.headers),
                    "allow_redirects": False,
                    "timeout": 60,
                }
                response = requests.request(self.command, url + self.path, **options)
                status, headers, content = response.status_code, {}, response.content
            with suppress(ConnectionError):  # the client was killed
                self.send_response_only(status)
                for name, value in {"Content-Type": "application/json", **headers}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(content)

        do_GET = do_POST = do_PUT = answer

    return serving(Relay)


@contextmanager
def _running(command_for, folder):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with (folder / "log").open("wb") as log:
        process = subprocess.Popen(list(map(str, command_for(port))), cwd=folder, stdout=log, stderr=log)
    try:
        while not _is_listening(port):
            assert process.poll() is None, (folder / "log").read_text()
            time.sleep(0.05)
        yield f"http://127.0.0.1:{port}"
    finally:
        process.kill()
        process.wait()


def _is_listening(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False


@dataclass
class Index:
    url: str
    folder: Path

    @property
    def files(self):
        return {path.name for path in self.folder.iterdir() if path.is_file()}

    @property
    def uploads(self):
        """In the order in which they were stored."""
        lines = (self.folder.parent / "log").read_text().splitlines()
        return [line.split("'")[-2] for line in lines if " stored " in line]


@contextmanager
def pypiserver(folder, *options):
    (folder / "packages").mkdir(parents=True)
    write(folder, {"passwords": b"__token__:{SHA}" + b64encode(sha1(PASSWORD.encode()).digest())})
    program = [sys.executable, "-u", "-m", "pypiserver", "run", "-v", "-P", "passwords", "-i", "127.0.0.1"]
    with _running(lambda port: [*program, "-p", port, *options, "packages"], folder) as url:
        yield Index(url, folder / "packages")


@dataclass
class Registry:
    url: str
    token: str

    def package(self, name):
        response = requests.get(f"{self.url}/{name}", timeout=30)
        return response.json() if response.ok else None


def install_npm_tools():
    """Returns the node_modules with Verdaccio and each npm."""

    def install(folder):
        shutil.copy(MANIFEST, folder)
        subprocess.run(["npm", "install", "--no-audit", "--no-fund"], cwd=folder, check=True)

    return cached(MANIFEST.read_bytes(), install) / "node_modules"


@contextmanager
def verdaccio(modules, folder):
    """It has no uplink, so it serves only what the test publishes."""
    config = {
        "storage": "storage",
        "auth": {"htpasswd": {"file": "passwords"}},
        "packages": {"**": {"access": "$all", "publish": "$authenticated"}},
        "web": {"enable": False},
    }
    program = modules / ".bin/verdaccio"
    write(folder, {"config.yaml": json.dumps(config)})
    with _running(lambda port: [program, "-c", "config.yaml", "-l", f"127.0.0.1:{port}"], folder) as url:
        user = {"name": "ci", "password": "dummy-password"}
        answer = requests.put(f"{url}/-/user/org.couchdb.user:ci", json=user, timeout=30)
        yield Registry(url, answer.json()["token"])
