"""A workspace as `deploy` leaves it. It holds all that is needed to run, so a service needs no checkout."""

import os
from collections.abc import Mapping
from pathlib import Path

import msgspec

from skillkit import Problem, UsageError
from skillkit_pi.scenario._client import PiClient

FORMAT = 1
SETTINGS = ".pi/skillkit/scenario.json"
GUARD = ".pi/skillkit/guard.js"
SKILLS = ".pi/skills"
HOME = ".home"
"""Pi's home in the workspace, with its logins and sessions."""

# What programs need to start at all; none of it can hold a credential.
_INHERITED = ("PATH", "LANG", "TZ", "PATHEXT", "SYSTEMROOT", "COMSPEC")


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    """What the client and the guard need of a profile."""

    format: int = FORMAT
    name: str
    model: str
    tools: tuple[str, ...]
    readable: tuple[str, ...]
    """Absolute, or else inside the workspace."""
    flags: tuple[str, ...]
    env: tuple[str, ...]
    timeout: float
    resume: bool

    def encode(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self)) + b"\n"


def connect(workspace: str | os.PathLike[str]) -> PiClient:
    """A client for the scenario that is deployed in `workspace`, isolated as its profile says."""
    folder = Path(workspace).expanduser().absolute()
    return isolated_client(folder, read_settings(folder), os.environ)


def read_settings(workspace: Path) -> Settings:
    path, remedy = workspace / SETTINGS, "Deploy it: skillkit scenario deploy NAME --apply"
    if not path.is_file():
        raise UsageError(Problem("no scenario is deployed here", str(workspace)), remedy=remedy)
    try:
        settings = msgspec.json.decode(path.read_bytes(), type=Settings)
    except msgspec.DecodeError as error:
        raise UsageError(Problem(f"cannot be read: {error}", str(path)), remedy=remedy) from None
    if settings.format != FORMAT:
        cause = f"has format {settings.format}, and this skillkit reads format {FORMAT}"
        raise UsageError(Problem(cause, str(path)), remedy=remedy)
    return settings


def bare_environment(home: Path) -> dict[str, str]:
    inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    return inherited | {"HOME": str(home), "USERPROFILE": str(home), "PI_OFFLINE": "1"}


def isolated_client(workspace: Path, settings: Settings, host: Mapping[str, str]) -> PiClient:
    """`host` is the environment that the profile's `env` picks from."""
    home = workspace / HOME
    home.mkdir(exist_ok=True)
    home.chmod(0o700)
    env = bare_environment(home) | {name: host[name] for name in settings.env if name in host}
    return PiClient(
        workspace,
        model=settings.model,
        flags=("--skill", str(workspace / SKILLS), *settings.flags),
        env=env,
        timeout=settings.timeout,
        resume=settings.resume,
    )
