"""Starting programs, and killing them together with all that they started.

The runtime imports this late, since `subprocess` is slow to import. So are `shutil` and `tempfile`.
"""

from __future__ import annotations

import os
import signal
import subprocess
import sys
from contextlib import ExitStack, suppress

if sys.platform == "win32":
    from skillkit_runtime import windows_jobs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import IO, Any


class Finished:
    """How a program ended, and what it printed."""

    def __init__(self, exit_code: int, timed_out: bool, stdout: str, stderr: str) -> None:
        self.exit_code = exit_code
        self.timed_out = timed_out
        self.stdout = stdout
        self.stderr = stderr

    def failure(self) -> str:
        """One line on a run that went wrong."""
        ending = "timed out" if self.timed_out else f"exit code {self.exit_code}"
        last_line = self.stderr.strip().rpartition("\n")[2]
        return f"{ending}: {last_line}" if last_line else ending


def start(
    command: Sequence[str | os.PathLike[str]],
    *,
    cwd: str | os.PathLike[str] | None = None,
    env: Mapping[str, str] | None = None,
    stdin: bytes | int = subprocess.DEVNULL,
    stdout: IO[bytes] | int | None = None,
    stderr: IO[bytes] | int | None = None,
    own_group: bool = True,
    shared_lock: int | None = None,
) -> subprocess.Popen[bytes]:
    """Start a program that is looked up on the PATH of `env`. Raises `OSError` if it cannot start.

    `stdin` is its whole input, or `subprocess.PIPE`. Without `own_group`, it keeps the caller's terminal
    and gets its Ctrl-C. On POSIX, it also holds the lock whose descriptor is `shared_lock`.
    """
    program, *arguments = (os.fspath(word) for word in command)
    options: dict[str, Any] = {"stdin": stdin, "stdout": stdout, "stderr": stderr}
    if sys.platform == "win32":
        import shutil

        # Windows itself would ignore `cwd` and the PATH of `env`, and not find npm.cmd for npm.
        env = os.environ if env is None else env
        located = os.path.join(cwd or "", program) if os.path.dirname(program) else program
        program = shutil.which(located, path=env.get("PATH")) or program
        env = {"PYTHONIOENCODING": "utf-8", **env}  # or Python would write to a file in the ANSI code page
        options["creationflags"] = windows_jobs.CREATE_SUSPENDED
        if own_group:
            options["creationflags"] |= subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    else:
        options["start_new_session"] = own_group
        if shared_lock is not None:
            options["pass_fds"] = [shared_lock]
    with ExitStack() as stack:
        if isinstance(stdin, bytes):  # Writing to a pipe would block if the program did not read.
            import tempfile

            file = options["stdin"] = stack.enter_context(tempfile.TemporaryFile())
            file.write(stdin)
            file.seek(0)
        process = subprocess.Popen([program, *arguments], cwd=cwd, env=env, **options)
    if sys.platform == "win32":
        windows_jobs.enclose(process)
    return process


def run(
    command: Sequence[str | os.PathLike[str]],
    *,
    cwd: str | os.PathLike[str] | None = None,
    env: Mapping[str, str] | None = None,
    stdin: bytes | int = subprocess.DEVNULL,
    timeout: float | None = None,
    own_group: bool = True,
) -> Finished:
    """Start a program and wait for it. A timeout or Ctrl-C kills its tree; a normal exit kills nothing."""
    import tempfile

    # Output goes to files, since a pipe stays open for as long as any grandchild lives.
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        process = start(
            command, cwd=cwd, env=env, stdin=stdin, stdout=stdout, stderr=stderr, own_group=own_group
        )
        try:
            with suppress(subprocess.TimeoutExpired):
                process.wait(timeout)
        finally:
            is_running = process.returncode is None
            if is_running:
                kill_tree(process)
        return Finished(process.returncode, is_running, read_output(stdout), read_output(stderr))


def git_output(folder: str, *arguments: str, stdin: str = "") -> str:
    """What git prints, decoded as file names are. Empty if git is missing or takes too long."""
    command, pipe = ["git", "--no-optional-locks", *arguments], subprocess.PIPE
    try:  # Hooks wait for this. A pipe shows the exit at once, whereas `run` polls for it.
        with start(command, cwd=folder, stdin=pipe, stdout=pipe, stderr=pipe, own_group=False) as git:
            try:
                return os.fsdecode(git.communicate(os.fsencode(stdin), timeout=10)[0])
            finally:
                git.kill()
    except (OSError, subprocess.TimeoutExpired):
        return ""


def kill_tree(process: subprocess.Popen[bytes]) -> None:
    """Kill a program from `start` and all that it started, and wait for it. It may have exited already."""
    kill_group(process.pid)
    process.kill()  # It leads no group if it was started without `own_group`.
    process.wait()


def kill_group(leader: int) -> None:
    """Only for the caller's own process id or its child's: a stored id may be another program's by now."""
    if sys.platform == "win32":
        if not windows_jobs.end(leader):
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(leader)], capture_output=True, check=False)
    else:
        with suppress(ProcessLookupError, PermissionError):  # macOS refuses when only zombies are left.
            os.killpg(leader, signal.SIGKILL)


def read_output(file: IO[bytes]) -> str:
    """All that a program has written to `file`."""
    file.seek(0)
    output = file.read()
    if sys.platform == "win32":
        try:
            return output.decode().replace("\r\n", "\n")
        except UnicodeDecodeError:  # cmd and Windows PowerShell write in the console's code page
            return output.decode("oem", "replace").replace("\r\n", "\n")
    return output.decode(errors="replace")
