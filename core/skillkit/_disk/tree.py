"""The folder that we install into: where a path really leads, and what is there."""

import hashlib
import os
import posixpath
import stat
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from skillkit._base import windows_names
from skillkit._base.disk import RealPaths, disk
from skillkit._base.errors import Problem, SkillkitError
from skillkit._formats import merge_conflicts

LINK_PREFIX = "-> "
"""A link's fingerprint is this, and then its target."""


@dataclass(frozen=True)
class Content:
    """What is, or should be, at a path. A link's `data` is its target."""

    kind: Literal["file", "link", "folder"]
    data: bytes = field(default=b"", repr=False)
    executable: bool = False
    umask: int = field(default=0, compare=False)
    """The permissions that a new file must not get, whatever the process's own umask allows."""

    @property
    def fingerprint(self) -> str:
        return f"{LINK_PREFIX}{os.fsdecode(self.data)}" if self.kind == "link" else digest(self.data)

    def has_fingerprint(self, *fingerprints: str) -> bool:
        # Without link support, git checks a link out as a file that holds its target.
        if self.kind == "file" and Content("link", self.data[:4096]).fingerprint in fingerprints:
            return True
        return self.kind != "folder" and self.fingerprint in fingerprints

    def sides(self) -> list["Content"]:
        """The file as each side of a merge conflict would have it. Without a conflict, only itself."""
        if b"<<<<<<<" not in self.data:
            return [self]
        texts = merge_conflicts.sides(self.data.decode(errors="surrogateescape"))
        return [Content(self.kind, text.encode(errors="surrogateescape"), self.executable) for text in texts]


def digest(data: bytes) -> str:
    """A hash that a CRLF checkout of a text file shares with the original."""
    if b"\r" in data and b"\0" not in data:
        data = data.replace(b"\r\n", b"\n")
    return hashlib.sha256(data).hexdigest()[:32]


def parents(path: str) -> Iterator[str]:
    """The folders that `path` lies in, innermost first."""
    while (path := path.rpartition("/")[0]) and not path.endswith(("..", "/", ":")):
        yield path


def folders_of(paths: Iterable[str]) -> set[str]:
    """All the folders that any of `paths` lies in."""
    one_in_each = {path.rpartition("/")[0]: path for path in paths}
    return {folder for path in one_in_each.values() for folder in parents(path)}


def read(path: Path | str) -> Content | None:
    try:
        mode = disk.stat(path, follow_links=False).st_mode
    except (FileNotFoundError, NotADirectoryError):
        return None
    if stat.S_ISLNK(mode):
        return Content("link", os.fsencode(disk.read_link(path).replace(os.sep, "/")))
    if stat.S_ISDIR(mode):
        return Content("folder")
    if not stat.S_ISREG(mode):
        raise SkillkitError(Problem("is a device, pipe or socket; move it away", str(path)))
    return Content("file", disk.read(path), bool(mode & stat.S_IXUSR))


class Tree:
    """Follows the user's links, but not those in `own_links`, and never out of `root` and `extra_roots`."""

    def __init__(self, root: Path, extra_roots: Sequence[Path] = (), own_links: Collection[str] = ()) -> None:
        self.root = Path(disk.real_path(root))
        self.extra_roots = tuple(extra_roots)
        self._bounds = [os.path.join(disk.real_path(folder), "") for folder in (root, *extra_roots)]
        self._own_links = own_links
        self._prefix = os.path.join(self.root, "")
        self._real = RealPaths()
        self._folders = {"": ""}
        self._located: dict[str, str] = {}
        self.drafts: dict[str, Content] = {}
        """Files to read as if they had been changed already. See `add_drafts`."""

    def locate(self, path: str) -> str:
        """`path` with the links among its parents resolved."""
        if path not in self._located:
            self._located[path] = self._locate(path)
        return self._located[path]

    def follow(self, path: str) -> str:
        """`locate`, and on through the file itself if that is a link."""
        located = self.locate(path)
        full = self.full(located)
        if located in self._own_links or not disk.is_link(full):
            return located
        return self.locate(self._inside(disk.real_path(full), path))

    def full(self, located: str) -> str:
        return os.path.join(self._prefix, located)

    def relative(self, folder: str, path: str) -> str:
        """`path` as it is spelt from `folder`."""
        target, start = self.full(path), self.full(folder)
        is_on_one_drive = os.path.splitdrive(target)[0] == os.path.splitdrive(start)[0]
        return (os.path.relpath(target, start) if is_on_one_drive else target).replace(os.sep, "/")

    def read(self, located: str) -> Content | None:
        if self._own_link_above(located):
            return None
        return self.drafts.get(located) or read(self.full(located))

    def is_one_file(self, first: str, second: str) -> bool:
        try:
            return os.path.samestat(
                *(disk.stat(self.full(path), follow_links=False) for path in (first, second))
            )
        except OSError:
            return False

    def files_in(self, located: str) -> Iterator[str]:
        """Every file and link under a folder."""
        for entry in disk.entries(self.full(located)):
            if entry.is_dir(follow_symlinks=False):
                yield from self.files_in(f"{located}/{entry.name}")
            else:
                yield f"{located}/{entry.name}"

    def _own_link_above(self, path: str) -> str | None:
        for folder in parents(path) if self._own_links else ():
            if folder in self._own_links and disk.is_link(self.full(folder)):
                return folder
        return None

    def _locate(self, path: str) -> str:
        folder, name = posixpath.split(path)
        if name in ("", ".", "..") or "\0" in path:
            raise SkillkitError(Problem("is not a usable path", path))
        if os.name == "nt" and windows_names.is_unusable(path):
            raise SkillkitError(Problem(f"{windows_names.CAUSE}; rename or exclude the item", path))
        if folder not in self._folders:
            self._folders[folder] = self._locate_folder(folder, path)
        located = posixpath.join(self._folders[folder], name)
        if ".git" in located.lower().split("/"):
            raise SkillkitError(Problem("lies inside .git, where skillkit never writes", path))
        return located

    def _locate_folder(self, folder: str, path: str) -> str:
        if posixpath.normpath(folder) == folder and (link := self._own_link_above(path)):
            return self.locate(link) + folder[len(link) :]
        return self._inside(self._real(self.full(folder)), folder)

    def _inside(self, real: str, path: str) -> str:
        if real.startswith(self._prefix):
            return real[len(self._prefix) :].replace(os.sep, "/")
        if not any(os.path.join(real, "").startswith(bound) for bound in self._bounds):
            raise SkillkitError(Problem(f"leads outside the project, to {real}; skillkit stays inside", path))
        if Path(real).drive != self.root.drive:
            return Path(real).as_posix()
        return "" if real == str(self.root) else os.path.relpath(real, self.root).replace(os.sep, "/")
