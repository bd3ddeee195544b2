"""The base of the tables that each define one item."""

from collections.abc import Iterator
from typing import ClassVar

from skillkit._formats.schema import Table


class Settings(Table):
    """The base of the tables that each define one item."""

    enabled: bool
    glob_field: ClassVar[str] = ""
    """The key that holds its globs, if it has one."""

    def mistakes(self) -> Iterator[str]:
        """What is wrong with it that its types cannot express."""
        yield from ()

    def command_line(self) -> str:
        """What it runs by itself, as the user is shown it before they consent. Empty if it runs nothing."""
        return ""

    def script_path(self) -> str:
        """The file of the corpus that is installed with it, if any."""
        return ""
