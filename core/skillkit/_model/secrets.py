"""The table `[secrets]`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from skillkit._model.settings import Settings

_NAME = re.compile(r"[\w*][\w*.-]*")
_REFERENCE = re.compile(r"(?:\$\{*|\{+|%|(?=env:))\s*(?:[Ee]nv[:.])?([\w*]+)\s*(?:\}*|%)")
_STARTS_WITH_VARIABLE = re.compile(r"!?(?:\$\{?[A-Z_]+\}?|%\w+%)[/\\]")


@dataclass(frozen=True)
class Secrets(Settings):
    """Files that the model may not read, and whose values are hidden in the output of every tool."""

    glob_field = "files"
    files: str | tuple[str, ...] = ()
    """Globs. One may start with `~/`."""
    variables: tuple[str, ...] = ()
    """Names of environment variables whose values are hidden too, without a `$`. They may hold `*`."""
    enabled: bool = True

    def mistakes(self) -> Iterator[str]:
        if not (self.files or self.variables):
            yield "needs `files` or `variables`"
        if "**" in self.files:
            yield "would take every file; name the files that hold secrets"
        for glob in (self.files,) if isinstance(self.files, str) else self.files:
            if _STARTS_WITH_VARIABLE.match(glob):
                yield f"has '{glob}' under `files`, where no variable is filled in; `~/` is the home folder"
        yield from filter(None, (_mistake_in(name.strip()) for name in self.variables))


def _mistake_in(name: str) -> str:
    """A name that no variable has would hide nothing. Other text is not quoted, as it may hold a value."""
    if reference := _REFERENCE.fullmatch(name):
        return f"has '{name}' under `variables`; write the name alone: '{reference[1]}'"
    if _NAME.fullmatch(name) and name.strip("*") and ".*" not in name:
        return ""
    return (
        "needs the names of variables under `variables`, such as `*_API_KEY`: "
        "one in each string, with no wildcard but `*`"
    )
