"""Running other programs, and keeping tokens out of all that is shown."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from skillkit import SkillkitError, UsageError

_SECRETS = (
    "ACTIONS_ID_TOKEN_REQUEST_TOKEN",
    "GH_TOKEN",
    "GITHUB_TOKEN",
    "NODE_AUTH_TOKEN",
    "NPM_TOKEN",
    "TWINE_PASSWORD",
)


class ProgramError(SkillkitError):
    """A program ended with an error, and the message holds what it said."""

    def __init__(self, doing: str, result: subprocess.CompletedProcess[str]) -> None:
        output = re.sub(r"\x1b\[[\d;]*m| +$", "", result.stdout + result.stderr, flags=re.MULTILINE)
        super().__init__(f"{doing} failed:\n{redact(output).strip()}")
        self.stdout = result.stdout


def variable(*names: str) -> str:
    """The first of these variables that has a value. CI passes a secret that is not set as an empty one."""
    return next(filter(None, (os.environ.get(name, "").strip() for name in names)), "")


def secrets(*names: str) -> dict[str, str]:
    """These variables, for a program that needs them."""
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
    """Return what the program printed. It sees no token but those in `env`."""
    program = shutil.which(command[0])
    if not program:
        raise UsageError(f"{doing} needs `{command[0]}`, which is not on PATH")
    inherited = {name: value for name, value in os.environ.items() if name not in _SECRETS}
    result = subprocess.run(
        [program, *command[1:]],
        cwd=cwd,
        env={**inherited, **(env or {})},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if result.returncode:
        raise ProgramError(doing, result)
    return result.stdout


def twine(command: str, *arguments: str | Path, env: Mapping[str, str] | None = None) -> None:
    unwrapped = {"COLUMNS": "10000"}  # a token that is broken across lines could not be redacted
    program = (sys.executable, "-P", "-m", "twine", "--no-color")
    run([*program, command, *arguments], doing=f"twine {command}", env={**unwrapped, **(env or {})})
