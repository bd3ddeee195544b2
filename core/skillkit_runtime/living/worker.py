"""The background processes that run batches.

A worker takes a batch and starts a supervisor, which starts the harness in the supervisor's process group.
The two watch each other. Whichever outlives the other kills that group and makes sure that the queue goes
on. So no process is ever signalled by an id that was read from a file.
"""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time

from skillkit_runtime import processes
from skillkit_runtime.living import review, task
from skillkit_runtime.living.project import Project
from skillkit_runtime.living.queue import Queue

GRACE_SECONDS = 5
_POLL_SECONDS = 0.25
_REFRESH_SECONDS = 300
_TAIL_CHARACTERS = 2000
_SIGNALLED = 128
"""As in a shell, a program that a signal ended exits with this plus the signal's number."""


def start_if_needed(project: Project) -> None:
    """Start a worker, if there is work for one. It outlives the caller."""
    if Queue(project).has_work():
        _start_worker(project)


def work(project: Project, after: str = "") -> None:
    """Carry out batches until none may start. `after` is a run whose processes are being ended."""
    if after:
        wait_for_end(Queue(project), after)
    while taken := Queue(project).take():
        run, lock = taken
        start_if_needed(project)
        batch = Queue(project).batch_of(run)
        review.remember_rules(project, batch)
        outcome = _run_batch(project, run, lock)
        review.review(project, batch)
        _refresh(project)  # before the batch is closed, so that the next one sees the new rules
        Queue(project).finish(run, *outcome)
        os.close(lock)
        project = Project(project.root)


def supervise(project: Project, run: str, lock: int) -> None:
    """Run the harness for as long as the worker, which holds the other end of standard input, is alive."""
    batch = Queue(project).batch_of(run)
    command, env = task.launch(project, batch)
    prompt = task.prompt(project, batch).encode(errors="backslashreplace")
    harness = processes.start(command, env=env, stdin=prompt, own_group=False, shared_lock=lock)

    def pass_on_status() -> None:
        status = harness.wait()
        os._exit(status if status >= 0 else _SIGNALLED - status)

    threading.Thread(target=pass_on_status).start()
    sys.stdin.buffer.read()
    _start_worker(project, run)
    processes.kill_group(harness.pid if sys.platform == "win32" else os.getpid())


def wait_for_end(queue: Queue, run: str) -> bool:
    """Wait up to `GRACE_SECONDS` for the run to end, and return whether it did."""
    deadline = time.monotonic() + GRACE_SECONDS
    while any(batch["run"] == run for batch in queue.state()["batches"]):
        if time.monotonic() > deadline:
            return False
        time.sleep(_POLL_SECONDS / 5)
    return True


def _run_batch(project: Project, run: str, lock: int) -> tuple[str, str, str]:
    """Run the supervisor. Returns the counter, cause and output for `Queue.finish`."""
    command = _own_command(project, "keep", run, str(lock))
    with tempfile.TemporaryFile() as output:
        with processes.start(
            command, stdin=subprocess.PIPE, stdout=output, stderr=output, shared_lock=lock
        ) as supervisor:
            try:
                counter, cause = _outcome(project, run, supervisor)
            finally:
                processes.kill_group(supervisor.pid)
        return counter, cause, _tail(processes.read_output(output))


def _outcome(project: Project, run: str, supervisor: subprocess.Popen[bytes]) -> tuple[str, str]:
    queue, timeout = Queue(project), project.index["maintenance"]["timeout"]
    deadline = time.monotonic() + timeout
    while queue.record(run, pid=supervisor.pid):
        try:
            status = supervisor.wait(_POLL_SECONDS)
        except subprocess.TimeoutExpired:
            if time.monotonic() > deadline:
                return "failures", f"it timed out after {timeout} s"
            continue
        if status < 0 or status - _SIGNALLED in (1, 2, 9, 15):  # SIGHUP, SIGINT, SIGKILL, SIGTERM
            break
        return ("failures", f"the harness exited with {status}") if status else ("", "")
    return "interruptions", "it was killed"


def _refresh(project: Project) -> None:
    """Install the rules that the run has changed, without `--force` or `--trust`."""
    if not project.exists("skillkit.lock"):  # uninstalled meanwhile
        return
    Queue(project).record_refresh(_install(project))


def _install(project: Project) -> str:
    """Run `skillkit install`. Returns what went wrong, or an empty string."""
    if not (program := shutil.which("skillkit")):
        return "skillkit is not on the PATH"
    try:
        done = processes.run(
            [program, "-C", project.root, "install"], timeout=_REFRESH_SECONDS, own_group=False
        )
    except OSError as error:
        return str(error)
    if done.timed_out:
        return f"skillkit timed out after {_REFRESH_SECONDS} s"
    if done.exit_code:
        return _tail(done.stderr) or f"skillkit exited with {done.exit_code}"
    return ""


def _start_worker(project: Project, after: str = "") -> None:
    command, env = _own_command(project, "work", after), {**os.environ, "PATH": project.search_path}
    # A harness waits for whatever holds its hook's output open.
    processes.start(command, cwd=project.root, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def _own_command(project: Project, *arguments: str) -> list[str]:
    return [sys.executable, "-I", "-S", os.path.join(project.managed, "rules.py"), *arguments]


def _tail(text: str) -> str:
    return text[-_TAIL_CHARACTERS:].strip()
