"""What the editors have in common."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from skillkit._base.text import line_at

MISSING: Any = object()
KeyPath = tuple[str, ...]


class Address(NamedTuple):
    """A block's name or an entry's key. `member` picks the array element that equals or contains it."""

    key: KeyPath
    member: str | None = None

    @property
    def container(self) -> KeyPath:
        """The table or the array that holds it."""
        return self.key[:-1] if self.member is None else self.key

    def __str__(self) -> str:
        return ".".join(self.key)


class Editor(ABC):
    """Changes `text` in place. Raises `Unreadable` for text that it cannot edit safely."""

    seed = ""
    """The text of a new file."""

    def __init__(self, text: str) -> None:
        self.bom = "\ufeff" if text.startswith("\ufeff") else ""
        self.text = text.removeprefix(self.bom)
        self.newline = "\r\n" if self.text.partition("\n")[0].endswith("\r") else "\n"

    @abstractmethod
    def get(self, address: Address) -> Any:
        """The value at `address`, or `MISSING`."""

    @abstractmethod
    def put(self, address: Address, value: Any) -> list[KeyPath]:
        """Set a value, and return the containers that had to be made for it."""

    @abstractmethod
    def remove(self, address: Address) -> None: ...

    def put_all(self, values: Mapping[Address, Any]) -> list[KeyPath]:
        """`put` for each value, but in a time that does not grow with the square of their number."""
        containers = {address.container for address in values}
        around = {container[:depth] for container in containers for depth in range(len(container) + 1)}
        if any(address.member is None and address.key in around for address in values):
            return self._put_each(values)  # One lies inside another, so each must see what came before.
        return self._put_together(values)

    def _put_together(self, values: Mapping[Address, Any]) -> list[KeyPath]:
        """No value lies inside another. An editor that parses its text overrides this, to parse it less."""
        return self._put_each(values)

    def _put_each(self, values: Mapping[Address, Any]) -> list[KeyPath]:
        return [container for address, value in values.items() for container in self.put(address, value)]

    def remove_all(self, addresses: Collection[Address]) -> None:
        for address in addresses:
            self.remove(address)

    def copies(self, address: Address) -> list[Any]:
        """Every value at `address`. A merge can leave more than one."""
        value = self.get(address)
        return [] if value is MISSING else [value]

    def to_record(self, value: Any) -> Any:
        """The part of a value whose change counts as an edit."""
        return value

    def keep_one(self, address: Address) -> None:
        """Remove all copies but the first."""
        while len(self.copies(address)) > 1:
            self._remove_last_copy(address)

    def _remove_last_copy(self, address: Address) -> None:
        raise NotImplementedError

    def prune(self, container: KeyPath) -> bool:
        """Remove a container that `put` made, if nothing is left in it. True when it is gone."""
        return True

    def is_blank(self) -> bool:
        return "".join(self.text.split(maxsplit=len(self.seed))) in ("", self.seed.strip())

    def encode(self) -> bytes:
        return (self.bom + self.text).encode()

    def _splice(self, start: int, end: int, text: str = "") -> None:
        self.text = self.text[:start] + text.replace("\n", self.newline) + self.text[end:]

    def _line(self, offset: int) -> int:
        return line_at(self.text, offset)
