"""Writing out a commit's files byte for byte. A checkout would apply filters and line-ending settings."""

import os
import shutil
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from skillkit._base import windows_names
from skillkit._base.errors import Problem, SkillkitError
from skillkit._read import limits
from skillkit._sources.git_program import environment
from skillkit._sources.spec import GitSource
from skillkit._sources.stand_ins import stand_in

_LINK, _EXECUTABLE = "120000", "100755"


class TreeEntry(NamedTuple):
    mode: str
    blob: str
    path: str

    @property
    def is_link(self) -> bool:
        return self.mode == _LINK


def tree_entries(repository: Path, commit: str) -> list[TreeEntry]:
    """The commit's files and links, whether or not their content was fetched."""
    command = ["git", f"--git-dir={repository}", "ls-tree", "-r", "-z", commit]
    entries = []
    for record in filter(None, subprocess.check_output(command, env=environment()).split(b"\0")):
        fields, _, path = os.fsdecode(record).partition("\t")
        mode, kind, blob = fields.split()
        if kind == "blob" and ".git" not in path.lower().split("/"):
            entries.append(TreeEntry(mode, blob, path))
    return entries


def blob_sizes(repository: Path) -> dict[str, int]:
    """Of the blobs that were fetched, by id."""
    command = ["git", f"--git-dir={repository}", "cat-file", "--batch-check", "--batch-all-objects"]
    objects = map(str.split, subprocess.check_output(command, env=environment(), text=True).splitlines())
    return {id: int(size) for id, kind, size in objects if kind == "blob"}


def export(repository: Path, commit: str, entries: list[TreeEntry], source: GitSource, into: Path) -> bool:
    """Returns whether `repository` had every file. One that it lacks gets a stand-in."""
    into.mkdir()
    inside, unmade_links = os.path.join(os.path.realpath(into), ""), {}
    with _BlobReader(repository, commit) as reader:
        entries = _within_limits(entries, reader.sizes, source)
        # Links come last, so that nothing is written through one.
        for entry in sorted(entries, key=lambda entry: entry.is_link):
            path = into / _usable(entry.path)
            if not os.path.realpath(path).startswith(inside):
                raise SkillkitError(Problem(f"holds the unsafe path '{entry.path}'", source.text))
            path.parent.mkdir(parents=True, exist_ok=True)
            if not (entry.is_link and 0 < reader.sizes[entry.blob] <= limits.FILE_BYTES):
                reader.write(entry.blob, path)
                path.chmod(0o755 if entry.mode == _EXECUTABLE else 0o644)
                continue
            target = os.fsdecode(b"".join(reader.chunks(entry.blob)))
            try:
                path.symlink_to(target.replace("/", os.sep))
            except OSError:  # Windows asks for a privilege.
                unmade_links[path] = Path(os.path.normpath(path.parent / target))
    _copy_targets(unmade_links, into, source)
    return all(entry.blob in reader.sizes for entry in entries)


def replace_stand_ins(repository: Path, commit: str, blobs: Mapping[Path, str], source: GitSource) -> None:
    """Each in one step, so that a crash or another run finds either the stand-in or the whole file."""
    draft = repository.with_suffix(".draft")
    with _BlobReader(repository, commit) as reader:
        if not reader.sizes.keys() >= set(blobs.values()):
            raise SkillkitError(Problem(f"did not send all the files of commit {commit}", source.text))
        if _bytes_to_write(blobs.values(), reader.sizes) > limits.CORPUS_BYTES:
            raise _too_large(source)
        for path, blob in blobs.items():
            reader.write(blob, draft)
            shutil.copymode(path, draft)
            os.replace(draft, path)


class _BlobReader(subprocess.Popen[bytes]):
    """One git process for all the blobs of a commit."""

    def __init__(self, repository: Path, commit: str) -> None:
        self.sizes = blob_sizes(repository)
        self._commit = commit
        command = ["git", f"--git-dir={repository}", "cat-file", "--batch"]
        super().__init__(command, env=environment(), stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def chunks(self, blob: str) -> Iterable[bytes]:
        assert self.stdin
        assert self.stdout
        self.stdin.write(f"{blob}\n".encode())
        self.stdin.flush()
        self.stdout.readline()
        for left in range(self.sizes[blob], 0, -limits.MB):
            yield self.stdout.read(min(left, limits.MB))
        if self.stdout.read(1) != b"\n":
            raise SkillkitError(f"git stopped in the middle of a file of commit {self._commit}")

    def write(self, blob: str, path: Path) -> None:
        with path.open("wb") as file:
            if blob not in self.sizes:
                file.write(stand_in(self._commit, blob))
            elif self.sizes[blob] > limits.FILE_BYTES:
                file.write(stand_in(self._commit, blob))
                file.truncate(limits.FILE_BYTES + 1)  # enough for the reader to refuse it
            else:
                file.writelines(self.chunks(blob))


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


def _within_limits(entries: list[TreeEntry], sizes: Mapping[str, int], source: GitSource) -> list[TreeEntry]:
    """The whole tree, so that links out of the subfolder work; or, from a huge one, the subfolder."""
    in_subfolder = [entry for entry in entries if entry.path.startswith(f"{source.subfolder}/")]
    for part in (entries, in_subfolder or entries):
        size = _bytes_to_write((entry.blob for entry in part), sizes)
        if len(part) <= limits.FILE_COUNT and size <= limits.CORPUS_BYTES:
            return part
    raise _too_large(source)


def _bytes_to_write(blobs: Iterable[str], sizes: Mapping[str, int]) -> int:
    return sum(size for blob in blobs if (size := sizes.get(blob, 0)) <= limits.FILE_BYTES)


def _too_large(source: GitSource) -> SkillkitError:
    cause = f"has more than {limits.FILE_COUNT:,} files or {limits.CORPUS_BYTES // limits.MB} MB"
    return SkillkitError(Problem(f"{cause}, which is the limit; name a subfolder", source.text))
