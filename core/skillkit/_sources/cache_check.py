"""Telling whether the cache still holds a commit whole. Cleaners delete old files from caches one by one."""

import hashlib
import os
import stat
from collections.abc import Iterator
from io import BufferedReader
from pathlib import Path

from skillkit._base.disk import disk
from skillkit._formats.schema import FORMAT
from skillkit._sources import stand_ins

PARTIAL = "-partial"
"""Follows the commit in the name of a folder that may hold stand-ins, which older versions must not read."""


def seal(files: Path, folder: Path) -> None:
    """Note what `files` holds. It is about to become `folder`."""
    draft = files.with_suffix(".seal")
    draft.write_bytes(_seal_of(files, folder.name))
    os.replace(draft, folder.with_suffix(".seal"))


def is_whole(folder: Path) -> bool:
    try:
        return disk.is_dir(folder) and disk.read(folder.with_suffix(".seal")) == _seal_of(folder, folder.name)
    except OSError:
        return False


def _seal_of(files: Path, name_in_cache: str) -> bytes:
    total = hashlib.sha256()
    for path, entry in walk(os.fspath(files)):
        if entry.is_symlink():
            total.update(os.fsencode(f"{path}\0-> {os.readlink(entry)}\0"))
        elif entry.name not in (".DS_Store", "Thumbs.db"):
            status = entry.stat()
            with open(entry, "rb") as file:
                if name_in_cache.endswith(PARTIAL):
                    content = _blob_id(file, status.st_size, name_in_cache.removesuffix(PARTIAL))
                else:
                    content = hashlib.file_digest(file, "sha256").hexdigest()
            total.update(os.fsencode(f"{path}\0{content} {bool(status.st_mode & stat.S_IXUSR)}\0"))
    return f"{FORMAT} {total.hexdigest()}\n".encode()


def walk(folder: str, prefix: str = "") -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Each file and link, with its relative path.

    Not through `disk`: the status cache watches the files that are read for items, and needs no others.
    """
    with os.scandir(folder) as scan:
        entries = sorted(scan, key=lambda entry: entry.name)
    for entry in entries:
        if entry.is_dir(follow_symlinks=False):
            yield from walk(entry.path, f"{prefix}{entry.name}/")
        else:
            yield prefix + entry.name, entry


def _blob_id(file: BufferedReader, size: int, commit: str) -> str:
    """Git's id for the content, which is the same for a stand-in and for the file that replaces it."""
    if blob := stand_ins.blob_named_by(file.read(stand_ins.LONGEST), commit):
        return blob
    file.seek(0)
    header = f"blob {size}\0".encode()
    return hashlib.file_digest(file, lambda: hashlib.new(hash_algorithm(commit), header)).hexdigest()


def hash_algorithm(commit: str) -> str:
    """That of a repository, which the length of a whole id shows."""
    return "sha256" if len(commit) == 64 else "sha1"
