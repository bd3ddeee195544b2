"""How a plugin lets `skillkit eval` put prompts to its harness, with the user's own login and a real model.

A plugin only returns values. The core makes the folders, starts the process and keeps the results.
"""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

from skillkit._base.errors import Unreadable, UsageError
from skillkit._base.text import decode_text
from skillkit._formats.editors import jsonc_tree
from skillkit._formats.parsing import parse_toml
from skillkit._model.headless import Launch

_SKILL_FILE = re.compile(r"skills[/\\]+([\w-]+)[/\\]+SKILL\.md")
EXTRA_TOOLS = ("shell", "write")


@dataclass(frozen=True, kw_only=True)
class Trial:
    """One session of a harness. It starts in `workspace`, and gets the prompt on its standard input."""

    workspace: Path
    home: Path
    """A new home folder, which holds only the `Login`."""
    cache: Path
    """A folder that outlives the home, for what a harness would otherwise unpack at every start."""
    tools: bool = True
    """Whether the model may read, search and load skills. It may never reach an MCP server."""
    extra_tools: Sequence[str] = ()
    """Those of `Evaluator.extra_tools` that the model gets too. Without any, it must be unable to write."""
    hidden: Sequence[str] = ()
    """The skills in the workspace that must not be listed to the model."""
    model: str | None = None
    thinking: str | None = None
    listing_budget: int | None = None
    """The characters that the skill listing may take."""
    endpoint: str | None = None
    """A base URL without `/v1`, to use with `api_key` and `model` in place of the user's login."""
    api_key: str = "dummy"


@dataclass(frozen=True, kw_only=True)
class Login:
    """What a harness needs of the user's in order to reach its model. Keys are paths in a trial's home."""

    links: Mapping[str, Path] = field(default_factory=dict)
    """Credentials, where they exist. Not copies: renewing a copied token would log the user out."""
    files: Mapping[str, str] = field(default_factory=dict)
    """Texts, such as the part of a settings file that names the provider."""
    variables: Sequence[str] = ()
    """The user's environment variables to pass on, as patterns such as `ACME_*`."""
    env: Mapping[str, str] = field(default_factory=dict)
    model: str | None = None
    """The model that the user's settings choose."""


@dataclass(frozen=True)
class Called:
    """The model called a tool; with `skill`, in order to load that skill."""

    tool: str
    skill: str | None = None


@dataclass(frozen=True)
class Answered:
    """The model wrote a message that may be its final one."""

    text: str


@dataclass(frozen=True)
class Failed:
    """The harness reported an error. The session fails, unless an `Answered` follows."""

    cause: str


@dataclass(frozen=True)
class Spent:
    """Tokens to add to the session's total. The input includes what came from a cache."""

    input_tokens: int
    output_tokens: int


Event: TypeAlias = Called | Answered | Failed | Spent


class Evaluator(ABC):
    """One harness, as `skillkit eval` drives it."""

    skills_folder: str = ".agents/skills"
    """Where in the workspace it finds skills."""
    has_listing_budget: bool = False
    """Whether `launch` heeds `Trial.listing_budget`."""
    thinking_levels: Sequence[str] = ()
    """The values of `Trial.thinking`, for a harness that would ignore a wrong one."""
    extra_tools: Sequence[str] = ()
    """What `launch` can add: `write` to write and edit files, and `shell` to run commands."""

    @abstractmethod
    def login(self, folder: Path) -> Login:
        """Find the login in `folder`, the harness's folder for this user. Nothing else may come along."""

    @abstractmethod
    def launch(self, trial: Trial) -> Launch:
        """Describe a process that prints one JSON object a line. Its `dialogue` is not used."""

    @abstractmethod
    def events(self, line: Mapping[str, Any]) -> Iterable[Event]:
        """The events in one parsed line of the process's output."""


def pick(path: Path, *keys: str) -> dict[str, Any]:
    """These top-level keys of a TOML or JSON settings file, which may be absent or hold comments."""
    if not path.is_file():
        return {}
    try:
        text = decode_text(path.read_bytes())
        if path.suffix == ".toml":
            values: object = parse_toml(text)
        else:
            root = jsonc_tree.parse(text)
            values = root.value if root else None
    except Unreadable as error:
        raise UsageError(error.at(path)) from None
    return {key: values[key] for key in keys if key in values} if isinstance(values, dict) else {}


def skills_at(text: object) -> list[str]:
    """The skills whose SKILL.md a path or a command names."""
    return list(dict.fromkeys(_SKILL_FILE.findall(str(text))))


def skill_at(text: object) -> str | None:
    """The first of `skills_at`."""
    return next(iter(skills_at(text)), None)
