"""A scenario's folder, and its profile.toml."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from pydantic import ConfigDict, Field

from skillkit import Problem, SkillkitError, UsageError
from skillkit.formats import read_toml, validate
from skillkit_pi.scenario._deployed import FORMAT

SCENARIOS = "scenarios"
PROFILE = "profile.toml"
Timeout = Annotated[float, Field(gt=0, le=86_400)]


@dataclass(frozen=True, kw_only=True)
class Profile:
    __pydantic_config__ = ConfigDict(extra="forbid")

    format: int = FORMAT
    model: str
    workspace: str
    sources: tuple[str, ...] | None = None
    profiles: tuple[str, ...] = ()
    variables: dict[str, str] = field(default_factory=dict)
    tools: tuple[str, ...] = ("read",)
    readable: tuple[str, ...] = ()
    env: tuple[str, ...] = ()
    flags: tuple[str, ...] = ("--no-context-files", "--no-skills")
    timeout: Timeout = 300
    resume: bool = False


@dataclass(frozen=True)
class Scenario:
    """The folder scenarios/NAME of a project."""

    project: Path
    name: str

    def __post_init__(self) -> None:
        # It names a unit and a socket, whose whole path may have about 100 bytes.
        if not re.fullmatch(r"[a-z0-9][a-z0-9-]{0,47}", self.name):
            raise UsageError(f"'{self.name}' is no name for a scenario: use up to 48 of a-z, 0-9 and -")

    @property
    def folder(self) -> Path:
        return self.project / SCENARIOS / self.name

    def problem(self, message: str, file: str = PROFILE, line: int = 0) -> Problem:
        return Problem(message, f"{SCENARIOS}/{self.name}/{file}", line)

    def text(self, file: str) -> str:
        try:
            text = (self.folder / file).read_text(encoding="utf-8-sig")
        except UnicodeDecodeError:
            text = "\0"
        if "\0" in text:
            raise SkillkitError(self.problem("is not UTF-8 text; save it as UTF-8", file))
        return text

    def read_profile(self) -> Profile:
        if not (self.folder / PROFILE).is_file():
            known = sorted(path.parent.name for path in self.folder.parent.glob(f"*/{PROFILE}"))
            others = f"There is: {', '.join(known)}. " if known else ""
            remedy = f"{others}Start one: skillkit scenario new {self.name}"
            raise UsageError(f"{self.project} has no scenario '{self.name}'", remedy=remedy)
        path, text = f"{SCENARIOS}/{self.name}/{PROFILE}", self.text(PROFILE)
        values = read_toml(text, path)
        if isinstance(version := values.get("format"), int) and version != FORMAT:
            cause = f"has format {version!r}, and this skillkit reads format {FORMAT}; upgrade skillkit"
            raise SkillkitError(self.problem(cause))
        return validate({key: _trimmed(value) for key, value in values.items()}, Profile, path, text)

    def key_problem(self, key: str, message: str) -> Problem:
        lines = enumerate(self.text(PROFILE).split("\n"), 1)
        line = next((number for number, text in lines if text.partition("=")[0].strip() == key), 0)
        return self.problem(f"{key}: {message}", line=line)

    def workspace(self, profile: Profile) -> Path:
        return self.locate("workspace", profile.workspace, self.project)

    def locate(self, key: str, text: str, start: Path) -> Path:
        try:
            return (start / Path(text).expanduser()).resolve()
        except (RuntimeError, ValueError) as error:
            raise SkillkitError(self.key_problem(key, f"{text!r} is no usable path: {error}")) from None


def _trimmed(value: object) -> object:
    if isinstance(value, list):
        return [_trimmed(member) for member in value]
    return value.strip() if isinstance(value, str) else value
