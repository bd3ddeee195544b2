"""Running a deployed workspace. It holds everything that Pi needs, so a service needs no checkout."""

import json
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

from skillkit import Problem, SkillkitError, UsageError
from skillkit.formats import json_text, validate
from skillkit_pi.scenario._client import PiClient
from skillkit_pi.scenario._unchanged import require_unchanged

FORMAT = 1
SETTINGS = ".pi/skillkit/scenario.json"
GUARD = ".pi/skillkit/guard.js"
SKILLS = ".pi/skills"
PI_HOME = ".home"
"""Pi's home in the workspace, with its logins and sessions."""

# What programs need to start at all; none of it can hold a credential.
_INHERITED = ("PATH", "LANG", "TZ", "PATHEXT", "SYSTEMROOT", "COMSPEC")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The part of a profile that the client and the guard read, deployed as scenario.json."""

    format: int = FORMAT
    name: str
    model: str
    tools: tuple[str, ...]
    readable: tuple[str, ...]
    """Folders, each absolute or relative to the workspace."""
    flags: tuple[str, ...]
    env: tuple[str, ...]
    timeout: float
    resume: bool

    def to_json(self) -> str:
        return json_text(asdict(self))


def connect(workspace: str | os.PathLike[str]) -> PiClient:
    """A client for the scenario that is deployed in `workspace`, isolated as its profile says."""
    folder = Path(workspace).expanduser().absolute()
    settings = read_settings(folder)
    require_unchanged(folder, settings.name)
    return isolated_client(folder, settings, os.environ)


def read_settings(workspace: Path) -> Settings:
    path = workspace / SETTINGS
    remedy = "Deploy it: skillkit scenario deploy NAME --apply"
    if not path.is_file():
        raise UsageError(Problem("no scenario is deployed here", str(workspace)), remedy=remedy)
    try:
        settings = validate(json.loads(path.read_bytes()), Settings, "")
    except (ValueError, RecursionError, SkillkitError) as error:
        raise UsageError(Problem(f"cannot be read: {error}", str(path)), remedy=remedy) from None
    if settings.format != FORMAT:
        cause = f"has format {settings.format}, and this skillkit reads format {FORMAT}"
        raise UsageError(Problem(cause, str(path)), remedy=remedy)
    return settings


def bare_environment(home: Path) -> dict[str, str]:
    inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    return inherited | {"HOME": str(home), "USERPROFILE": str(home), "PI_OFFLINE": "1"}


def isolated_client(workspace: Path, settings: Settings, host: Mapping[str, str]) -> PiClient:
    """A client whose Pi has its own home, and of `host` only the variables that the profile names."""
    home = workspace / PI_HOME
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
