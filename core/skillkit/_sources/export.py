"""Writing out a commit's files byte for byte. A checkout would apply filters and line-ending settings."""

import os
import subprocess
from pathlib import Path
from typing import NamedTuple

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
    with subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as reader:
        # Links come last, so that nothing is written through one.
        for blob in sorted(blobs, key=lambda blob: blob.mode == _LINK):
            path = into / blob.path
            if not Path(os.path.realpath(path)).is_relative_to(into.resolve()):
                raise SkillkitError(Problem(f"holds the unsafe path '{blob.path}'", source.text))
            path.parent.mkdir(parents=True, exist_ok=True)
            _write(path, blob, _content(reader, blob) if blob.size <= limits.FILE_BYTES else None)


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
    if blob.mode == _LINK and content:
        path.symlink_to(os.fsdecode(content))
        return
    with path.open("wb") as file:
        if content is None:
            file.truncate(limits.FILE_BYTES + 1)  # enough for the reader to refuse it, if an item needs it
        else:
            file.write(content)
    path.chmod(0o755 if blob.mode == _EXECUTABLE else 0o644)
