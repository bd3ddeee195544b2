"""The index that `skillkit install` compiled, and matching paths against its globs."""

from __future__ import annotations

import json
import os
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any


class Index:
    """A JSON object with one section to a line, each parsed when it is first needed."""

    def __init__(self, path: str) -> None:
        with open(path, "rb") as file:
            self._data = file.read()
        self._sections: dict[str, Any] = {}

    def __getitem__(self, name: str) -> Any:
        if name not in self._sections:
            label = f'\n"{name}":'.encode()
            start = self._data.index(label) + len(label)
            self._sections[name] = json.loads(
                self._data[start : self._data.index(b"\n", start)].rstrip(b",\r")
            )
        return self._sections[name]


def index_path(managed: str) -> str:
    """The index with one person's items added, unless a pull has changed the team's since it was made."""
    team = os.path.join(managed, "index.json")
    try:
        with open(os.path.join(managed, "local", "base.json"), "rb") as base, open(team, "rb") as file:
            if base.read() == file.read().replace(b"\r\n", b"\n"):
                return os.path.join(managed, "local", "index.json")
    except FileNotFoundError:
        pass
    return team


def matches(
    rows: list[list[Any]], paths: Iterable[str], ignore_case: bool = False
) -> dict[str, tuple[str, str]]:
    """For each name whose globs take one of `paths`: that path and that glob."""
    found: dict[str, tuple[str, str]] = {}
    flags = re.IGNORECASE if ignore_case else 0
    if ignore_case:
        rows = [[[text.lower() for text in literals], *rest] for literals, *rest in rows]
    for path in paths:
        key = path.lower() if ignore_case else path
        hits = [
            (glob, names)
            for literals, regex, glob, names in rows
            if literals[0] in key and all(text in key for text in literals) and re.match(regex, path, flags)
        ]
        excluded = {name for glob, names in hits if glob[0] == "!" for name in names}
        for glob, names in hits:
            for name in names:
                if name not in excluded:
                    found.setdefault(name, (path, glob))
    return found


def within(scope: list[list[Any]], paths: Iterable[str], ignore_case: bool = False) -> list[str]:
    """The paths that one check's globs take. With no globs, that is all."""
    return [path for path in paths if not scope or matches(scope, [path], ignore_case)]
