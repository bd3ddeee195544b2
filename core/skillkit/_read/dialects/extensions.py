"""Items written for Gemini CLI, and for Qwen Code, which descends from it. Their plugins are extensions."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from skillkit._base.disk import disk
from skillkit._base.errors import Unreadable
from skillkit._base.text import map_text
from skillkit._formats.parsing import parse_json, parse_toml
from skillkit._formats.writing import markdown
from skillkit._model.harness import Location
from skillkit._read.dialects.plugin_layouts import LAYOUTS

_VARIABLES = {
    "${extensionPath}": "${CLAUDE_PLUGIN_ROOT}",
    "${workspacePath}": "${CLAUDE_PROJECT_DIR}",
    "${/}": "/",
    "${pathSeparator}": "/",
}


def locations(harness: str, folder: Path) -> Iterator[Location]:
    yield _toml_commands(harness, folder / f".{harness}/commands")
    if _first_manifest(folder) != f"{harness}-extension.json":
        yield Location(
            "rule", folder / f"{harness.upper()}.md", name=f"{harness}-instructions", instructions=True
        )
        return
    yield _toml_commands(harness, folder / "commands")
    manifest = _fields(folder / f"{harness}-extension.json")
    for name in context_files(harness, manifest):
        path = folder / name
        yield Location("rule", path, name=f"{manifest.get('name') or folder.name}-{path.stem}")


def context_files(harness: str, manifest: dict[str, Any]) -> list[str]:
    """The files that an extension sends with every request."""
    names = manifest.get("contextFileName") or f"{harness.upper()}.md"
    return [str(name).replace("\0", "") for name in (names if isinstance(names, list) else [names])]


def with_common_variables(data: Any) -> Any:
    """An extension's manifest or hooks, with the variables that the other plugin formats have."""

    def respelled(text: str) -> str:
        for theirs, common in _VARIABLES.items():
            text = text.replace(theirs, common)
        return text

    return map_text(data, respelled)


def _first_manifest(folder: Path) -> str:
    names = (name for layout in LAYOUTS for name in layout.manifests)
    return next((name for name in names if disk.exists(folder / name)), "")


def _fields(manifest: Path) -> dict[str, Any]:
    with suppress(Unreadable, OSError, ValueError):  # The search for plugins reports it.
        if isinstance(fields := parse_json(disk.read(manifest).decode("utf-8-sig")), dict):
            return fields
    return {}


def _toml_commands(harness: str, folder: Path) -> Location:
    return Location("command", folder, suffixes=(".toml",), translate=partial(_command_as_markdown, harness))


def _command_as_markdown(harness: str, text: str) -> str:
    fields = parse_toml(text)
    prompt = fields.pop("prompt", None)
    if not isinstance(prompt, str):
        raise Unreadable("needs a `prompt`, which is text")
    return markdown({**fields, "dialect": harness}, prompt)
