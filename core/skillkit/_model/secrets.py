"""The table `[secrets]`."""

from collections.abc import Iterator
from dataclasses import dataclass

from skillkit._model.settings import Settings


@dataclass(frozen=True)
class Secrets(Settings):
    """Files that the model may not read, and whose values are hidden in the output of every tool."""

    glob_field = "files"
    files: str | tuple[str, ...] = ()
    """Globs. One may start with `~/`."""
    variables: tuple[str, ...] = ()
    """Names of environment variables whose values are hidden too. They may hold `*`."""
    enabled: bool = True

    def mistakes(self) -> Iterator[str]:
        if not (self.files or self.variables):
            yield "needs `files` or `variables`"
        if "**" in self.files:
            yield "would take every file; name the files that hold secrets"
        for name in self.variables:
            if "=" in name or not name.strip("* "):
                yield "needs the names of variables under `variables`, such as `*_API_KEY`"
