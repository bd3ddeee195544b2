"""Writing out a commit's files byte for byte. A checkout would apply filters and line-ending settings."""

import os
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from skillkit._base import windows_names
from skillkit._base.errors import Problem, SkillkitError
from skillkit._read import limits
from skillkit._sources.spec import GitSource

_LINK, _EXECUTABLE = "120000", "100755"


class _Blob(NamedTuple):
    mode: str
    id: str
    size: int
    path: str


def export(git: list[str], environment: dict[str, str], commit: str, source: GitSource, into: Path) -> None:
    listing = subprocess.check_output([*git, "ls-tree", "-r", "-l", "-z", commit], env=environment)
    blobs = _within_limits(_parse(listing), source)
    into.mkdir()
    command = [*git, "cat-file", "--batch"]
    unmade_links = {}
    with subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as reader:
        # Links come last, so that nothing is written through one.
        for blob in sorted(blobs, key=lambda blob: blob.mode == _LINK):
            path = into / _usable(blob.path)
            if not Path(os.path.realpath(path)).is_relative_to(into.resolve()):
                raise SkillkitError(Problem(f"holds the unsafe path '{blob.path}'", source.text))
            path.parent.mkdir(parents=True, exist_ok=True)
            content = _content(reader, blob) if blob.size <= limits.FILE_BYTES else None
            if not (blob.mode == _LINK and content):
                _write(path, blob, content)
                continue
            try:
                path.symlink_to(os.fsdecode(content).replace("/", os.sep))
            except OSError:  # Windows asks for a privilege.
                unmade_links[path] = Path(os.path.normpath(path.parent / os.fsdecode(content)))
    _copy_targets(unmade_links, into, source)


def _usable(path: str) -> str:
    """On Windows, a name that it cannot hold gives way to one by which the reader knows to name the loss."""
    if os.name != "nt" or not windows_names.is_unusable(path):
        return path
    *folders, name = (
        f"%{quote(part)}%" if windows_names.is_unusable(part) else part for part in path.split("/")
    )
    return "/".join([*folders, name + windows_names.STAND_IN_SUFFIX])


def _copy_targets(links: dict[Path, Path], root: Path, source: GitSource) -> None:
    """Put a copy in each link's place, unless it leads nowhere, out of `root` or round a loop."""
    waiting = {link: target for link, target in links.items() if target.is_relative_to(root)}
    waiting = {link: target for link, target in waiting.items() if not link.is_relative_to(target)}
    size = file_count = 0

    def copy(original: str | Path, duplicate: str | Path) -> None:
        nonlocal size, file_count
        size, file_count = size + os.path.getsize(original), file_count + 1
        if size > limits.CORPUS_BYTES or file_count > limits.FILE_COUNT:
            raise SkillkitError(Problem("has links to more than can be copied in their place", source.text))
        shutil.copy(original, duplicate)

    while possible := [link for link, target in waiting.items() if target.exists()]:
        # A folder is copied after the links that it holds.
        whole = [
            link for link in possible if not any(other.is_relative_to(waiting[link]) for other in waiting)
        ]
        for link in whole or possible[:1]:
            target = waiting.pop(link)
            if target.is_dir():
                shutil.copytree(target, link, copy_function=copy)
            else:
                copy(target, link)


def _parse(listing: bytes) -> list[_Blob]:
    blobs = []
    for record in filter(None, listing.split(b"\0")):
        fields, _, path = os.fsdecode(record).partition("\t")
        mode, kind, id, size = fields.split()
        if kind == "blob" and ".git" not in path.lower().split("/"):
            blobs.append(_Blob(mode, id, int(size), path))
    return blobs


def _within_limits(blobs: list[_Blob], source: GitSource) -> list[_Blob]:
    """The whole tree, so that links out of the subfolder work; or, from a huge one, the subfolder."""
    for part in (blobs, [blob for blob in blobs if blob.path.startswith(f"{source.subfolder}/")] or blobs):
        size = sum(blob.size for blob in part if blob.size <= limits.FILE_BYTES)
        if len(part) <= limits.FILE_COUNT and size <= limits.CORPUS_BYTES:
            return part
    cause = f"has more than {limits.FILE_COUNT:,} files or {limits.CORPUS_BYTES // limits.MB} MB"
    raise SkillkitError(Problem(f"{cause}, which is the limit; name a subfolder", source.text))


def _content(reader: subprocess.Popen[bytes], blob: _Blob) -> bytes:
    assert reader.stdin
    assert reader.stdout
    reader.stdin.write(f"{blob.id}\n".encode())
    reader.stdin.flush()
    reader.stdout.readline()
    return bytes(reader.stdout.read(blob.size + 1)[:-1])


def _write(path: Path, blob: _Blob, content: bytes | None) -> None:
    with path.open("wb") as file:
        if content is None:
            file.truncate(limits.FILE_BYTES + 1)  # enough for the reader to refuse it, if an item needs it
        else:
            file.write(content)
    path.chmod(0o755 if blob.mode == _EXECUTABLE else 0o644)
