"""The values that plugins return. Paths are POSIX-style and relative to the target's root."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any


@dataclass(frozen=True, kw_only=True)
class _Carrier:
    carries: Sequence[str] = field(default=(), compare=False, repr=False)
    """The ids of the items that the harness gets from this artifact."""


@dataclass(frozen=True)
class File(_Carrier):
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
class Link(_Carrier):
    """A relative link to a folder of `File`s, or a copy of them where links are off."""

    path: str
    target: str


@dataclass(frozen=True)
class Block(_Carrier):
    """A marked block in a Markdown file that others write too."""

    path: str
    name: str
    text: str


@dataclass(frozen=True)
class Entry(_Carrier):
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
    structural: bool = False
    """The file is not valid without it, so it stays behind if the user has added to a file that we made."""
    in_order: bool = False
    """The elements of one array that have this keep the order in which they are given."""


@dataclass(frozen=True)
class Note:
    """Something that was left out or changed to fit.

    `item` is what it is about: an id, a path, or `ID as NAME` for an item that was renamed.
    """

    message: str
    item: str = ""
    needs_action: bool = field(default=False, kw_only=True, compare=False, repr=False)
    """The user should do something about it, so a report puts it first."""


Artifact = File | Link | Block | Entry

# The ways in which a message may start. Reports sort notes by them.
RENAMED_DUPLICATE = "renamed, since different items in one source share the name"
RENAMED_COMMAND = "renamed, since a skill or a built-in command has the name"
LEFT_OUT = "left out"
WITHHELD = f"{LEFT_OUT}: it would run code; `skillkit install --trust` adds it"
NOT_DELIVERED = "not delivered"
UNEXPLAINED = f"{NOT_DELIVERED}, and the plugin does not say why"
LEFT_IN_PLACE = "left in place"
SKIPPED = "skipped"
COMES_ALONG = "comes along"
BRINGS = "brings"


def renamed_note(message: str, id: str, name: str) -> Note:
    return Note(message, f"{id} as {name}")


def id_in(note: Note) -> str:
    """What a note is about, without the new name that `renamed_note` adds."""
    return note.item.partition(" as ")[0]
