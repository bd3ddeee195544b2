"""The shape of skillkit-release.toml, and reading it."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from skillkit import Problem, SkillkitError, UsageError
from skillkit.formats import read_toml, validate
from skillkit_release.reading import read_text
from skillkit_release.versions import Version

FILE = "skillkit-release.toml"
Intent = Literal["none", "major", "minor", "patch"]
BUMPS: tuple[Intent, ...] = ("major", "minor", "patch")
INTENTS: tuple[Intent, ...] = ("none", *BUMPS)
"""Of the labels on one pull request, the one that comes first here wins."""
Names = str | tuple[str, ...]


class _Table:
    """The base of a dataclass in which an unknown key is an error."""

    __pydantic_config__ = ConfigDict(extra="forbid")


def label_key(label: str) -> str:
    """A label in the form for comparing. GitHub ignores letter case."""
    return label.strip().casefold()


@dataclass(frozen=True)
class Labels(_Table):
    major: Names = "major"
    minor: Names = "minor"
    patch: Names = "patch"
    none: Names = "no-release"

    def names(self, intent: Intent) -> tuple[str, ...]:
        names: Names = getattr(self, intent)
        return (names,) if isinstance(names, str) else names

    def intents(self, labels: list[str]) -> list[Intent]:
        """The intents that these labels ask for. The first one wins."""
        given = set(map(label_key, labels))
        return [intent for intent in INTENTS if not given.isdisjoint(map(label_key, self.names(intent)))]

    def __str__(self) -> str:
        return ", ".join(name for intent in (*BUMPS, "none") for name in self.names(intent))


@dataclass(frozen=True)
class Python(_Table):
    projects: tuple[str, ...] = (".",)
    name: Annotated[str, Field(pattern=r"^([A-Za-z0-9]+([._-][A-Za-z0-9]+)*)?$")] = ""
    index: str = ""
    upload_url: str = ""


@dataclass(frozen=True)
class Marketplace(_Table):
    repository: str = ""
    branch: Annotated[str, Field(pattern=r"^(\w[\w-]*([./]\w[\w-]*)*)?$")] = ""


@dataclass(frozen=True)
class Corpus(_Table):
    path: str = "."
    harnesses: tuple[str, ...] | None = None
    profiles: tuple[str, ...] | None = None
    languages: tuple[str, ...] | None = None
    npm: bool = True
    registry: str = ""
    access: Literal["public", "restricted"] | None = None
    marketplace: Marketplace | None = None


@dataclass(frozen=True)
class Settings(_Table):
    format: Literal[1] = 1
    branch: str = ""
    tag_prefix: Annotated[str, Field(pattern=r"^(\w[\w./@-]*)?$")] = "v"
    first_version: str = ""
    labels: Labels = field(default_factory=Labels)
    python: Python | None = None
    corpus: Corpus | None = None


def read_settings(root: Path) -> Settings:
    """Read the settings. With neither [python] nor [corpus], a corpus.toml in the root is released."""
    text = read_text(root / FILE) if (root / FILE).exists() else ""
    try:
        settings = validate(read_toml(text, FILE), Settings, FILE, text)
    except SkillkitError as error:
        raise UsageError(*error.problems) from None
    _check_labels(settings.labels)
    try:
        if settings.first_version and Version.parse(settings.first_version).stage:
            raise settings_error("first_version: cannot be a prerelease")
    except ValueError as error:
        raise settings_error(f"first_version: {error}") from None
    if not (settings.python or settings.corpus) and (root / "corpus.toml").exists():
        return replace(settings, corpus=Corpus())
    return settings


def _check_labels(labels: Labels) -> None:
    seen = set()
    for intent in INTENTS:
        if not labels.names(intent):
            raise settings_error(f"labels.{intent}: needs at least one label")
        for name in map(label_key, labels.names(intent)):
            if name in seen:
                raise settings_error(f"labels: the label '{name}' is given twice")
            seen.add(name)


def settings_error(cause: str) -> UsageError:
    return UsageError(Problem(cause, FILE))
