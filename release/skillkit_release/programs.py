"""Running other programs, and keeping tokens out of all that is shown."""

import os
import re
import shutil
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from skillkit import SkillkitError, UsageError
from skillkit_runtime import processes

_SECRETS = (
    "ACTIONS_ID_TOKEN_REQUEST_TOKEN",
    "GH_TOKEN",
    "GITHUB_TOKEN",
    "MARKETPLACE_TOKEN",
    "NODE_AUTH_TOKEN",
    "NPM_TOKEN",
    "TWINE_PASSWORD",
)


class ProgramError(SkillkitError):
    """A program failed. The message holds its output, without tokens."""

    def __init__(self, doing: str, result: processes.Finished) -> None:
        output = re.sub(r"\x1b\[[\d;]*m|[ \r]+$", "", result.stdout + result.stderr, flags=re.MULTILINE)
        super().__init__(f"{doing} failed:\n{redact(output).strip()}")
        self.stdout = result.stdout


def variable(*names: str) -> str:
    """The first of these variables that has a value. CI passes a secret that is not set as an empty one."""
    return next(filter(None, (os.environ.get(name, "").strip() for name in names)), "")


def secrets(*names: str) -> dict[str, str]:
    """Those of these environment variables that are set, to pass to a program."""
    return {name: variable(name) for name in names if variable(name)}


def redact(text: str) -> str:
    for secret in sorted(secrets(*_SECRETS).values(), key=len, reverse=True):
        text = text.replace(secret, "***")
    return text


def run(
    command: Sequence[str | Path],
    *,
    doing: str,
    cwd: str | Path | None = None,
    env: Mapping[str, str] | None = None,
) -> str:
    """Run a program and return its standard output. It sees no token but those in `env`."""
    result = processes.run(_located(command, doing), cwd=cwd, env=_environment(env), own_group=False)
    if result.exit_code:
        raise ProgramError(doing, result)
    return result.stdout


def has_terminal() -> bool:
    return bool(sys.stdin and sys.stdin.isatty() and sys.stderr.isatty())


def run_on_terminal(command: Sequence[str], *, doing: str, cwd: str, env: Mapping[str, str]) -> None:
    """Like `run`, for a program that asks the user. All its output goes to standard error."""
    process = processes.start(
        _located(command, doing),
        cwd=cwd,
        env=_environment(env),
        stdin=sys.stdin.fileno(),
        stdout=sys.stderr.fileno(),
        own_group=False,
    )
    if process.wait():
        raise SkillkitError(f"{doing} failed")


def _located(command: Sequence[str | Path], doing: str) -> list[str | Path]:
    program = shutil.which(command[0])
    if not program:
        raise UsageError(f"{doing} needs `{command[0]}`, which is not on PATH")
    return [program, *command[1:]]


def _environment(more: Mapping[str, str] | None) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if name not in _SECRETS}
    return {**inherited, **(more or {})}


def twine(command: str, *arguments: str | Path, env: Mapping[str, str] | None = None) -> None:
    unwrapped = {"COLUMNS": "10000"}  # a token that is broken across lines could not be redacted
    program = (sys.executable, "-P", "-m", "twine", "--no-color")
    run([*program, command, *arguments], doing=f"twine {command}", env={**unwrapped, **(env or {})})
