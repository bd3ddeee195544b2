"""The values that plugins return. Paths are POSIX-style and relative to the target's root."""

from dataclasses import KW_ONLY, dataclass
from typing import Any


@dataclass(frozen=True)
class File:
    """A whole file."""

    path: str
    content: str | bytes
    _: KW_ONLY
    executable: bool = False
    supersedes: bool = False
    """Take the place of what other harnesses want at this path, which would otherwise be an error."""

    @property
    def data(self) -> bytes:
        return self.content.encode() if isinstance(self.content, str) else self.content


@dataclass(frozen=True)
class Link:
    """A relative link to a folder of `File`s, or a copy of them where links are off."""

    path: str
    target: str


@dataclass(frozen=True)
class Block:
    """A marked block in a Markdown file that others write too."""

    path: str
    name: str
    text: str


@dataclass(frozen=True)
class Entry:
    """One value in a JSON, JSONC or TOML file that others write too."""

    path: str
    key: tuple[str, ...]
    value: Any
    _: KW_ONLY
    member: str | None = None
    """Makes `value` one element of the JSON array at `key`: this string, or an object that holds it."""
    default: bool = False
    """A value that the user has already set stands, where it would otherwise stop the run."""
    displaces: bool = False
    """A value that the user sets is put aside, and comes back when this entry goes."""


@dataclass(frozen=True)
class Note:
    """Something that a harness cannot express, or that was changed to fit. Equal messages are grouped."""

    message: str
    item: str = ""


Artifact = File | Link | Block | Entry
