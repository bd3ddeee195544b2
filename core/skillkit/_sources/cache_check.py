"""Telling whether the cache still holds a commit whole. Cleaners delete old files from caches one by one."""

import hashlib
import os
import stat
from collections.abc import Iterator
from pathlib import Path

from skillkit._base.disk import disk
from skillkit._formats.schema import FORMAT


def seal(files: Path, folder: Path) -> None:
    """Note what `files` holds. It is about to become `folder`."""
    draft = files.with_suffix(".seal")
    draft.write_bytes(_seal_of(files))
    os.replace(draft, folder.with_suffix(".seal"))


def is_whole(folder: Path) -> bool:
    try:
        return disk.is_dir(folder) and disk.read(folder.with_suffix(".seal")) == _seal_of(folder)
    except OSError:
        return False


def _seal_of(folder: Path) -> bytes:
    total = hashlib.sha256()
    for line in _describe(os.fspath(folder), ""):
        total.update(os.fsencode(line))
    return f"{FORMAT} {total.hexdigest()}\n".encode()


def _describe(folder: str, prefix: str) -> Iterator[str]:
    """Not through `disk`: the status cache watches the files that are read for items, and needs no others."""
    with os.scandir(folder) as scan:
        entries = sorted(scan, key=lambda entry: entry.name)
    for entry in entries:
        name = prefix + entry.name
        if entry.is_symlink():
            yield f"{name}\0-> {os.readlink(entry)}\0"
        elif entry.is_dir():
            yield from _describe(entry.path, f"{name}/")
        elif entry.name not in (".DS_Store", "Thumbs.db"):
            with open(entry, "rb") as file:
                content = hashlib.file_digest(file, "sha256").hexdigest()
            yield f"{name}\0{content} {bool(entry.stat().st_mode & stat.S_IXUSR)}\0"
