"""The formats in which people write items for one harness.

Reading them is the core's job, so that a source gives the same items whichever plugins are installed.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from skillkit._model.harness import Location
from skillkit._read.dialects import claude, codex, extensions

Reader = Callable[[Path], Iterable[Location]]
"""Given a folder, where its items lie beyond the usual `rules`, `agents` and `commands`."""
Readers = Mapping[str, Reader]


def _at(*locations: Location) -> Reader:
    return lambda folder: [replace(location, path=folder / location.path) for location in locations]


BUILT_IN_READERS: Readers = {
    "claude": claude.locations,
    "codex": _at(
        Location("agent", Path(".codex/agents"), suffixes=(".toml",), translate=codex.agent_as_markdown)
    ),
    "copilot": _at(
        Location(
            "rule", Path(".github/copilot-instructions.md"), name="copilot-instructions", instructions=True
        )
    ),
    "cursor": _at(Location("rule", Path(".cursorrules"), name="cursorrules", instructions=True)),
    "gemini": partial(extensions.locations, "gemini"),
    "opencode": _at(
        Location("agent", Path(".opencode/agent")), Location("command", Path(".opencode/command"))
    ),
    "pi": _at(),
    "qwen": partial(extensions.locations, "qwen"),
}
_BY_FOLDER = {f".{name}": name for name in BUILT_IN_READERS} | {".github": "copilot"}


def dialect_of(folders: Iterable[str]) -> str:
    """The dialect of a file that lies in these folders, or an empty string."""
    return next((_BY_FOLDER[name] for name in folders if name in _BY_FOLDER), "")
