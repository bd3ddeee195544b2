"""A scenario's folder, and its profile.toml."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated

import msgspec

from skillkit import Problem, SkillkitError, UsageError
from skillkit.formats import read_toml
from skillkit_pi.scenario._deployed import FORMAT

SCENARIOS = "scenarios"
PROFILE = "profile.toml"
ISOLATING_FLAGS = ("--no-context-files", "--no-skills")


class Profile(msgspec.Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    model: str
    workspace: str
    sources: tuple[str, ...] | None = None
    profiles: tuple[str, ...] = ()
    variables: dict[str, str] = {}
    tools: tuple[str, ...] = ("read",)
    readable: tuple[str, ...] = ()
    env: tuple[str, ...] = ()
    flags: tuple[str, ...] = ISOLATING_FLAGS
    timeout: Annotated[float, msgspec.Meta(gt=0, le=86_400)] = 300
    resume: bool = False


@dataclass(frozen=True)
class Scenario:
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
        values = read_toml(self.text(PROFILE), f"{SCENARIOS}/{self.name}/{PROFILE}")
        if isinstance(version := values.get("format"), int) and version != FORMAT:
            cause = f"has format {version!r}, and this skillkit reads format {FORMAT}; upgrade skillkit"
            raise SkillkitError(self.problem(cause))
        if unknown := list(self._unknown_keys(values)):
            raise SkillkitError(*unknown)
        try:
            return msgspec.convert({key: _trimmed(value) for key, value in values.items()}, Profile)
        except msgspec.ValidationError as error:
            cause = str(error).replace("Object missing required field", "needs").replace("`$.", "`")
            raise SkillkitError(self.problem(cause)) from None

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

    def _unknown_keys(self, values: dict[str, object]) -> Iterator[Problem]:
        for key in (key for key in values if key not in Profile.__struct_fields__):
            close = get_close_matches(key.lower(), Profile.__struct_fields__, n=1)
            yield self.key_problem(
                key, f"unknown key; did you mean '{close[0]}'?" if close else "unknown key"
            )


def _trimmed(value: object) -> object:
    if isinstance(value, list):
        return [_trimmed(member) for member in value]
    return value.strip() if isinstance(value, str) else value
