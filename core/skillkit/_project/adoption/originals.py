"""The files that `adopt` takes away."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from skillkit._base.disk import disk
from skillkit._disk.tree import parents
from skillkit._model.artifacts import Note
from skillkit._model.items import Item
from skillkit._project.unmanaged import UnmanagedItems
from skillkit._read.discover import Candidate


def originals(unmanaged: UnmanagedItems, read: Mapping[Candidate, Item]) -> set[str]:
    """The adopted files and the links that lead to them. Left in place, they would arrive twice."""
    found = set()
    for candidate, item in read.items():
        for path in (candidate.path, *(file.origin for file in item.files if file.origin)):
            found |= _with_links(unmanaged, path)
        if candidate.path != item.path:  # It leads to the same files, perhaps through links of its own.
            for file in item.files:
                found |= _with_links(unmanaged, candidate.path.parent / file.path)
    return found


def copies(unmanaged: UnmanagedItems) -> tuple[set[str], list[Note]]:
    """What other tools generated from the adopted items, and a note for each that says something else."""
    found: set[str] = set()
    notes = []
    bodies = [_words(item.body) for item in unmanaged.read.values()]
    for copy in unmanaged.copies:
        for path in unmanaged.folder.files(copy.path.parent) if copy.kind == "skill" else [copy.path]:
            found |= _with_links(unmanaged, path)
        if not disk.exists(copy.path):
            continue
        words = _words(disk.read(copy.path).decode(errors="replace"))
        if copy.path.suffix != ".toml" and not any(words.endswith(body) for body in bodies):
            message = "it differs from the item that it was generated from, and is kept only in the backup"
            notes.append(Note(message, unmanaged.folder.display_path(copy.path)))
    return found, notes


def _words(text: str) -> str:
    """Without what a tool rewrites as it copies: spacing, links and placeholders."""
    return " ".join(re.sub(r"\]\([^)\n]*\)|\$\S+", "", text).split())


def _with_links(unmanaged: UnmanagedItems, path: Path) -> set[str]:
    """A file to take away, and the links that lead to it."""
    project, spelt = unmanaged.project, unmanaged.folder.display_path(path)
    inner = [name for name in (spelt, *parents(spelt)) if "/" in name or name == spelt]
    found = {project.tree.locate(name) for name in inner if (project.root / name).is_symlink()}
    real = unmanaged.folder.display_path(Path(os.path.realpath(path)))
    # What a link brings in from the repository's other folders may have other uses.
    if real.startswith(".") or real == spelt:
        found.add(real)
    return found
