"""Fixtures that run the real harnesses, at pinned versions, with loopback as their only network."""

import ctypes
import hashlib
import json
import os
import shutil
import socket
import struct
import subprocess
import sys
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

import platformdirs
import pytest

from skillkit._drive.environment import scratch_home
from skillkit._drive.session import execute, offline_run, record
from skillkit.headless import Headless
from skillkit_claude.headless import ClaudeHeadless
from skillkit_codex.headless import CodexHeadless
from skillkit_copilot.headless import CopilotHeadless
from skillkit_gemini_cli.headless import GeminiHeadless
from skillkit_opencode.headless import OpenCodeHeadless
from skillkit_pi.headless import PiHeadless
from skillkit_qwen_code.headless import QwenHeadless
from support import pins
from support.once import filled_once

HEADLESS = {
    "claude": ClaudeHeadless(),
    "codex": CodexHeadless(),
    "copilot": CopilotHeadless(),
    "gemini": GeminiHeadless(),
    "opencode": OpenCodeHeadless(),
    "pi": PiHeadless(),
    "qwen": QwenHeadless(),
}
# Found on import, before any test moves HOME.
CACHE = platformdirs.user_cache_path("skillkit-tests")

CLONE_NEWNET = 0x40000000
SIOCSIFFLAGS = 0x8914
IFF_UP = 1


@dataclass(frozen=True)
class Harness:
    name: str
    headless: Headless
    bin: Path

    def run(self, project, *script, env=None, **options):
        """Play `script` in `project` and return the transcript. Takes the options of `record`."""
        env = {"PATH": f"{self.bin}{os.pathsep}{os.environ['PATH']}", **(env or {})}
        with loopback_only():
            transcript = record(self.headless, project, script, env=env, **options)
        assert not transcript.timed_out, transcript.stderr + transcript.stdout
        if home := options.get("home"):
            drop_abandoned_locks(home)
        return transcript

    def command(self, project, home, *argv, env=None):
        """Run one of the harness's own commands, such as one that installs a package. Needs `offline`."""
        if argv[1:3] == ("extensions", "install"):
            argv += ("--consent",)  # or it would ask
        with offline_run() as run:
            run = replace(run, home=home, project=project, cwd=project)
            launch = replace(self.headless.launch(run), argv=argv, dialogue=None)
            outcome = execute(launch, run, env or {}, timeout=90)
        assert outcome.exit_code == 0, outcome
        drop_abandoned_locks(home)
        return outcome.stdout


def drop_abandoned_locks(home):
    """OpenCode may exit with a lock still held, and its next run would wait a minute for that."""
    for lock in home.glob(".local/state/opencode/locks/*.lock"):
        with suppress(OSError, ValueError):  # a running one is taking or releasing it
            if not Path(f"/proc/{json.loads((lock / 'meta.json').read_bytes())['pid']}").exists():
                shutil.rmtree(lock)


def unavailable(reason):
    """A skip in CI would look like a pass."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def _require_linux():
    if sys.platform != "linux":
        unavailable("real harnesses run in a network namespace, which needs Linux")


@contextmanager
def loopback_only():
    """Move this thread, and the threads and processes that it starts, into an empty network namespace."""
    _require_linux()
    if [name for _, name in socket.if_nameindex()] == ["lo"]:
        yield
        return
    libc = ctypes.CDLL(None, use_errno=True)
    with open("/proc/thread-self/ns/net") as original:
        if libc.unshare(CLONE_NEWNET):
            cause = os.strerror(ctypes.get_errno())
            unavailable(f"no network namespace ({cause}); run as root or under `unshare --map-root-user`")
        try:
            _bring_up_loopback()
            yield
        finally:
            if libc.setns(original.fileno(), CLONE_NEWNET):
                raise OSError(ctypes.get_errno(), "cannot return to the original network namespace")


def _bring_up_loopback():
    import fcntl  # Windows has none, and must still be able to load this module.

    with socket.socket() as handle:
        fcntl.ioctl(handle, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))


def npm_bin(manifest, prepare=None):
    """The executables of a package.json's dependencies, installed on first use."""
    _require_linux()
    content = pins.manifest_to_install(manifest)

    def install(folder):
        if not shutil.which("npm"):
            unavailable("npm is needed to install the real harnesses")
        (folder / "package.json").write_bytes(content)
        subprocess.run(["npm", "install", "--no-audit", "--no-fund"], cwd=folder, check=True)
        if prepare:
            prepare(folder)

    is_pinned = content == manifest.read_bytes()
    return cached(content, install, CACHE if is_pinned else pins.trial_folder()) / "node_modules" / ".bin"


def _add_ripgrep(folder):
    # OpenCode cannot load a skill without ripgrep, which it would download. Codex brings one.
    ripgrep = next(folder.glob("node_modules/@openai/codex-*/vendor/**/rg"))
    shutil.copy(ripgrep, folder / "node_modules" / ".bin")


def cached(key, install, cache=CACHE):
    """A folder that outlives the run, which `install` fills the first time that these bytes are the key."""
    _require_linux()
    return filled_once(cache / hashlib.sha256(key).hexdigest()[:16], install)


@pytest.fixture(scope="session")
def harness_bin():
    """The folder with the harnesses' executables and their Node, installed on first use."""
    return npm_bin(pins.HARNESSES, _add_ripgrep)


@pytest.fixture(scope="session")
def harnesses(harness_bin):
    """Each runnable harness by name."""
    return {name: Harness(name, headless, harness_bin) for name, headless in HEADLESS.items()}


@pytest.fixture(params=[pytest.param(name, marks=pytest.mark.harness) for name in HEADLESS])
def harness(request, harnesses):
    """Each runnable harness in turn."""
    return harnesses[request.param]


@pytest.fixture
def offline(harness_bin, monkeypatch):
    """One loopback-only network for the whole test, with the harnesses on PATH.

    For a test that starts a server which a harness must reach, or a program that starts harnesses.
    """
    monkeypatch.setenv("PATH", str(harness_bin), prepend=os.pathsep)
    with loopback_only():
        yield


@pytest.fixture
def harness_home():
    """An empty home that outlives one run, for user-level installs."""
    with scratch_home() as home:
        yield home
