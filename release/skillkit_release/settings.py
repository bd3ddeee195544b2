"""The shape of skillkit-release.toml, and reading it."""

from pathlib import Path
from typing import Annotated, Literal

import msgspec

from skillkit import Problem, SkillkitError, UsageError
from skillkit.formats import read_toml
from skillkit_release.versions import Version

FILE = "skillkit-release.toml"
Intent = Literal["none", "major", "minor", "patch"]
INTENTS: tuple[Intent, ...] = ("none", "major", "minor", "patch")
Names = str | Annotated[tuple[str, ...], msgspec.Meta(min_length=1)]


class _Table(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A table in which a misspelt key is an error."""


def fold(label: str) -> str:
    """GitHub takes labels that differ in case for the same."""
    return label.strip().casefold()


class Labels(_Table, frozen=True):
    major: Names = "major"
    minor: Names = "minor"
    patch: Names = "patch"
    none: Names = "no-release"

    def __post_init__(self) -> None:
        every = [fold(name) for intent in INTENTS for name in self.names(intent)]
        if repeated := [name for name in every if every.count(name) > 1]:
            raise ValueError(f"the label '{repeated[0]}' is given twice")

    def names(self, intent: Intent) -> tuple[str, ...]:
        names: Names = getattr(self, intent)
        return (names,) if isinstance(names, str) else names

    def intents(self, labels: list[str]) -> list[Intent]:
        """What these labels ask for, with the one that prevails first."""
        given = set(map(fold, labels))
        return [intent for intent in INTENTS if not given.isdisjoint(map(fold, self.names(intent)))]

    def __str__(self) -> str:
        return ", ".join(name for intent in (*INTENTS[1:], "none") for name in self.names(intent))


class Python(_Table, frozen=True):
    projects: tuple[str, ...] = (".",)
    name: Annotated[str, msgspec.Meta(pattern=r"^([A-Za-z0-9]+([._-][A-Za-z0-9]+)*)?\Z")] = ""
    index: str = ""
    upload_url: str = ""


class Corpus(_Table, frozen=True):
    path: str = "."
    harnesses: tuple[str, ...] | None = None
    profiles: tuple[str, ...] | None = None
    languages: tuple[str, ...] | None = None
    npm: bool = True
    registry: str = ""
    access: Literal["public", "restricted"] | None = None


class Settings(_Table, frozen=True):
    format: Literal[1] = 1
    branch: str = ""
    tag_prefix: Annotated[str, msgspec.Meta(pattern=r"^(\w[\w./@-]*)?\Z")] = "v"
    first_version: str = ""
    labels: Labels = Labels()
    python: Python | None = None
    corpus: Corpus | None = None

    def __post_init__(self) -> None:
        if self.first_version and Version.parse(self.first_version).stage:
            raise ValueError("`first_version` cannot be a prerelease")


def read_settings(root: Path) -> Settings:
    """A repository with a corpus.toml in its root releases that corpus, and needs no settings."""
    text = read_text(root / FILE) if (root / FILE).exists() else ""
    try:
        settings = msgspec.convert(read_toml(text, FILE), Settings)
    except SkillkitError as error:
        raise UsageError(*error.problems) from None
    except msgspec.ValidationError as error:
        cause = str(error).replace("Object contains unknown field", "unknown key")
        raise mistake(cause.replace(" - at `$.", " at `")) from None
    if not (settings.python or settings.corpus) and (root / "corpus.toml").exists():
        return msgspec.structs.replace(settings, corpus=Corpus())
    return settings


def read_text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except FileNotFoundError:
        raise UsageError(Problem("no such file", str(path))) from None
    except UnicodeDecodeError:
        raise UsageError(Problem("is not UTF-8 text; save it as UTF-8", str(path))) from None


def mistake(cause: str) -> UsageError:
    return UsageError(Problem(cause, FILE))
