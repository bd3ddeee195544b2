"""Running the user's own git."""

import os
import re
import subprocess
import sys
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


def environment() -> dict[str, str]:
    variables = {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}
    return variables if sys.stdin and sys.stdin.isatty() else variables | {"GIT_TERMINAL_PROMPT": "0"}


def run(*arguments: str) -> processes.Finished:
    try:
        # In our own process group, since git may ask for a password on the terminal.
        return processes.run(["git", *arguments], env=environment(), own_group=False)
    except FileNotFoundError:
        raise UsageError(_MISSING) from None


def run_with_progress(progress: Progress, *arguments: str) -> processes.Finished:
    """Passes on git's own progress meter, at growing intervals, so that a log does not fill up."""
    try:
        git = processes.start(["git", *arguments], env=environment(), stderr=subprocess.PIPE, own_group=False)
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
    return processes.Finished(git.returncode, False, "", "".join(errors))


def output(source: GitSource, done: processes.Finished) -> str:
    """What git printed, if it succeeded."""
    if done.exit_code:
        cause = source.scrub(" ".join(done.stderr.split()))
        raise UsageError(
            Problem(f"cannot be fetched, so its state is unknown; git says: {cause}", source.text)
        )
    return done.stdout
