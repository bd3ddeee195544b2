"""Running the user's own git."""

import os
import re
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable

from skillkit._base.errors import Problem, UsageError
from skillkit._sources.spec import GitSource
from skillkit_runtime import processes

Progress = Callable[[str], None]

# Set when we run inside a git hook, where they describe the user's repository and not ours.
_REPOSITORY_VARIABLES = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_COMMON_DIR",
)
_MISSING = "a git source needs `git` on the PATH"
_METER = re.compile(r"(?:remote: )?(?P<text>[A-Z][a-z]+ (?:objects|deltas): +\d.*|Total \d.*)")
_this_thread = threading.local()


def may_ask() -> bool:
    """Whether git can ask for a password."""
    return bool(sys.stdin and sys.stdin.isatty())


def ask_nothing_in_this_thread() -> None:
    """The questions of several gits would be mixed up on one terminal."""
    _this_thread.asks_nothing = True


def environment() -> dict[str, str]:
    variables = {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}
    return variables if may_ask() and not _asks_nothing() else variables | {"GIT_TERMINAL_PROMPT": "0"}


def _asks_nothing() -> bool:
    return hasattr(_this_thread, "asks_nothing")


def _command(arguments: tuple[str, ...]) -> list[str]:
    # Git cannot keep ssh from asking.
    without_ssh = ["-c", "protocol.ssh.allow=never"] if may_ask() and _asks_nothing() else []
    return ["git", *without_ssh, *arguments]


def run(*arguments: str) -> processes.Finished:
    try:
        # In our own process group, since git may ask for a password on the terminal.
        return processes.run(_command(arguments), env=environment(), own_group=False)
    except FileNotFoundError:
        raise UsageError(_MISSING) from None


def run_with_progress(progress: Progress, *arguments: str, stdin: bytes = b"") -> processes.Finished:
    """Passes on git's own progress meter, at growing intervals, so that a log does not fill up."""
    try:
        git = processes.start(
            _command(arguments), env=environment(), stdin=stdin, stderr=subprocess.PIPE, own_group=False
        )
    except FileNotFoundError:
        raise UsageError(_MISSING) from None
    errors, pause, last = [], 1.0, time.monotonic()
    assert git.stderr
    # As text, a line also ends where the meter returns to its start.
    with git, open(git.stderr.fileno(), errors="replace", closefd=False) as lines:
        for line in lines:
            if not (meter := _METER.match(line)):
                errors.append(line)
            elif time.monotonic() - last >= pause:
                progress(meter["text"].strip())
                pause, last = pause * 1.5, time.monotonic()
    if git.returncode == -signal.SIGINT:  # Ctrl-C reaches only the main thread by itself.
        raise KeyboardInterrupt
    return processes.Finished(git.returncode, False, "", "".join(errors))


def output(source: GitSource, done: processes.Finished) -> str:
    """What git printed, if it succeeded."""
    if done.exit_code:
        cause = source.scrub(" ".join(done.stderr.split()))
        raise UsageError(
            Problem(f"cannot be fetched, so its state is unknown; git says: {cause}", source.text)
        )
    return done.stdout
