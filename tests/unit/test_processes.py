"""The process runner and the file locks."""

import os
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import pytest

from skillkit._base.errors import SkillkitError
from skillkit._disk.process_lock import exclusive
from skillkit._features.eval.folder import RunFolder
from skillkit_runtime import locks, processes
from support import git

HOLD = {
    "file": "from skillkit_runtime.locks import holding as hold",
    "project": "from skillkit._disk.process_lock import exclusive as hold",
    "run": "from skillkit._features.eval.folder import RunFolder; hold = lambda path: RunFolder(path).locked()",
}


def holder_code(kind):
    """A program that takes the lock on its argument, says so, and sleeps."""
    return f"""
import pathlib, sys, time
{HOLD[kind]}
with hold(pathlib.Path(sys.argv[1])):
    print("held", flush=True)
    time.sleep(60)
"""


@contextmanager
def held_by_another_process(kind, path):
    process = processes.start([sys.executable, "-c", holder_code(kind), path], stdout=subprocess.PIPE)
    try:
        with process.stdout:
            assert process.stdout.readline().strip() == b"held"
        yield process
    finally:
        processes.kill_tree(process)


def is_freed_soon(path):
    deadline = time.monotonic() + 10
    while locks.is_held(path) and time.monotonic() < deadline:
        time.sleep(0.02)
    return not locks.is_held(path)


def test_run_gives_the_input_and_returns_the_exit_code_and_both_outputs():
    code = "import sys; sys.stdout.buffer.write(sys.stdin.buffer.read()); sys.stderr.write('e'); sys.exit(3)"
    done = processes.run([sys.executable, "-c", code], stdin="é".encode() + b"\xff")
    assert vars(done) == {"exit_code": 3, "timed_out": False, "stdout": "é\ufffd", "stderr": "e"}


def test_a_program_that_ignores_a_large_input_does_not_block():
    assert processes.run([sys.executable, "-c", ""], stdin=b"x" * 1_000_000, timeout=30).exit_code == 0


def test_a_missing_program_raises():
    with pytest.raises(FileNotFoundError):
        processes.run(["no-such-program"])


def test_a_timeout_kills_grandchildren(tmp_path):
    parent = "import subprocess, sys; subprocess.run([sys.executable, '-c', *sys.argv[1:]])"
    done = processes.run([sys.executable, "-c", parent, holder_code("file"), tmp_path / "lock"], timeout=3)
    assert (done.timed_out, done.stdout.strip()) == (True, "held")
    assert is_freed_soon(tmp_path / "lock")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_git_output_keeps_a_name_that_is_not_utf_8(tmp_path, monkeypatch):
    name = os.fsdecode(b"caf\xe9")
    (tmp_path / name).touch()
    git(tmp_path, "init")
    assert processes.git_output(str(tmp_path), "ls-files", "-z", "--others") == f"{name}\0"
    monkeypatch.setenv("PATH", "")
    assert processes.git_output(str(tmp_path), "status") == ""


@pytest.mark.parametrize(
    ("kind", "name", "hold"), [("file", "lock", locks.holding), ("project", "", exclusive)]
)
def test_a_lock_excludes_a_second_process_until_its_holder_dies(tmp_path, kind, name, hold):
    acquired = threading.Event()

    def wait_for_lock():
        with hold(tmp_path / name):
            acquired.set()

    with held_by_another_process(kind, tmp_path / name):
        threading.Thread(target=wait_for_lock, daemon=True).start()
        assert not acquired.wait(0.3)
    assert acquired.wait(10)


def test_the_lock_of_a_project_leaves_no_file(tmp_path):
    with exclusive(tmp_path):
        assert list(tmp_path.iterdir()) == []


@pytest.mark.skipif(sys.platform == "win32", reason="a child cannot inherit a lock")
def test_a_shared_lock_lasts_as_long_as_the_child(tmp_path):
    path = tmp_path / "lock"
    assert not locks.is_held(path)
    descriptor = locks.acquire(path)
    child = processes.start([sys.executable, "-c", "import time; time.sleep(60)"], shared_lock=descriptor)
    os.close(descriptor)
    try:
        assert locks.is_held(path)
    finally:
        processes.kill_tree(child)
    assert not locks.is_held(path)


def test_an_evaluation_run_is_held_and_then_stale(tmp_path):
    folder = RunFolder(tmp_path)
    with held_by_another_process("run", tmp_path):
        pid = (tmp_path / "lock").read_text().split()[0]
        with pytest.raises(SkillkitError, match=f"process {pid} on .* holds this run"), folder.locked():
            pass
    assert is_freed_soon(tmp_path / "lock")
    with pytest.raises(SkillkitError, match=f"is stale: process {pid} held this run"):
        folder.require_free()


def test_a_run_that_another_host_holds_is_never_stale(tmp_path):
    (tmp_path / "lock").write_text("1 another-host\n")
    with pytest.raises(SkillkitError, match="process 1 on another-host holds this run"):
        RunFolder(tmp_path).require_free()


def test_a_run_is_locked_on_a_drive_without_kernel_locks(tmp_path, monkeypatch):
    def refuse(descriptor, wait):
        raise OSError("No locks available")

    monkeypatch.setattr(locks, "_lock", refuse)
    with RunFolder(tmp_path).locked(), pytest.raises(SkillkitError, match="holds this run"):
        RunFolder(tmp_path).require_free()
    assert list(tmp_path.iterdir()) == []
