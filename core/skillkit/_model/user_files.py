"""What a plugin may ask about the files of the project that it renders for."""

from abc import ABC, abstractmethod
from typing import Any


class UserFiles(ABC):
    """A read-only view of the files that the user has, as they would be without skillkit."""

    @abstractmethod
    def has(self, path: str) -> bool: ...

    @abstractmethod
    def real(self, path: str) -> str:
        """Where `path` leads, through the user's links."""

    @abstractmethod
    def text(self, path: str) -> str:
        """The user's part of a text file; empty if there is none."""

    @abstractmethod
    def imports(self, path: str) -> list[str]:
        """The files that `path` brings in by `@file`, directly or not."""

    @abstractmethod
    def value(self, path: str, *key: str) -> Any:
        """What the user has set in a JSON or TOML file, or None."""

    @abstractmethod
    def manages(self, path: str, *key: str) -> bool:
        """Whether skillkit has already written the block or entry `key` there."""
