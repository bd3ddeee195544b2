"""Reading inside one folder, never beyond it, and within the limits."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from skillkit._base import windows_names
from skillkit._base.disk import RealPaths, disk
from skillkit._base.errors import Problem, SkillkitError, Unreadable
from skillkit._base.paths import LOCAL, OWN, PACK_LOCK
from skillkit._base.text import decode_text
from skillkit._model.corpus import LeftOut
from skillkit._read import limits

_PACKAGES = "node_modules"
_LFS_POINTER = b"version https://git-lfs.github.com/spec/v1"
_LITTER = {".git", ".hg", ".svn", "__pycache__", ".venv", ".DS_Store", "Thumbs.db"}


class NotFetched(Unreadable):
    """The file's content is not in the source. That is no mistake, so it is only named."""


class Folder:
    """A source. `label` is what messages call it; links may lead anywhere inside `boundary`."""

    def __init__(
        self, root: Path, label: str, boundary: Path | None = None, *, ask_git: bool = False
    ) -> None:
        """With `ask_git`, what the folder's repository ignores is left out."""
        self.root = Path(disk.real_path(root))
        self.label = label
        self.problems: list[Problem] = []
        self.left_out: list[LeftOut] = []
        self.files_read: set[str] = set()
        self.packs: set[Path] = set()
        """The packed trees that were come across."""
        self.real = RealPaths()
        self._boundary = os.path.join(disk.real_path(boundary or root), "")
        self.boundary = Path(self._boundary)
        self._files = self._bytes = 0
        self._ignored = _ignored_by_git(self.root) if ask_git else set()
        self._entries: dict[Path, list[os.DirEntry[str]]] = {}

    @property
    def is_own(self) -> bool:
        """Whether it is the corpus that a project keeps in `.skillkit`, or the personal one in there."""
        return self.root.name == OWN or self.root.as_posix().endswith(f"/{LOCAL}")

    def display_path(self, path: Path) -> str:
        relative = windows_names.relative_path(path, self.root)
        return relative if self.label in ("", ".") else f"{self.label.rstrip('/')}/{relative}"

    def is_inside(self, path: Path) -> bool:
        return (self.real(path) + os.sep).startswith(self._boundary)

    def check_inside(self, path: Path) -> bool:
        """`is_inside`, with a problem recorded if not."""
        if not (inside := self.is_inside(path)):
            message = "is a link that leads out of the source; replace it with a copy"
            self.problems.append(Problem(message, self.display_path(path)))
        return inside

    def leave_out(self, path: Path, reason: str) -> None:
        self.left_out.append(LeftOut(path, reason))

    def entries(self, folder: Path, *, with_packages: bool = False) -> list[os.DirEntry[str]]:
        """Without litter and what git ignores. `with_packages` keeps `node_modules`."""
        if folder not in self._entries:
            if len(folder.parts) - len(self.root.parts) > limits.FOLDER_DEPTH:
                self._refuse(f"nests folders more than {limits.FOLDER_DEPTH} deep")
            self._entries[folder] = [
                entry for entry in disk.entries(folder) if self._is_content(folder, entry)
            ]
        return [entry for entry in self._entries[folder] if with_packages or entry.name != _PACKAGES]

    def walk(self, folder: Path, *, with_packages: bool = False) -> Iterator[Path]:
        """Every file and link under `folder`. Unlike `files`, it follows no link and refuses none."""
        for entry in self.entries(folder, with_packages=with_packages):
            if entry.is_dir(follow_symlinks=False):
                yield from self.walk(folder / entry.name, with_packages=with_packages)
            else:
                yield folder / entry.name

    @cached_property
    def all_files(self) -> list[Path]:
        return list(self.walk(self.root))

    def exists(self, path: Path) -> bool:
        """Whether `path` exists, lies inside, and is not ignored."""
        return not self.ignores(path) and self.is_inside(path) and disk.exists(path)

    def ignores(self, path: str | Path) -> bool:
        """Whether git ignores `path`, or a folder above it."""
        return bool(self._ignored) and not self._ignored.isdisjoint(map(str, (path, *Path(path).parents)))

    def files(self, folder: Path, above: tuple[str, ...] = ()) -> Iterator[Path]:
        """Every file under `folder`, through links but not round a loop."""
        if (real := self.real(folder)) in above:
            return
        for entry in self.entries(folder):
            path = folder / entry.name
            self._files += 1
            if self._files > limits.FILE_COUNT:
                self._refuse(f"has more than {limits.FILE_COUNT:,} files")
            if entry.is_symlink() and not self.check_inside(path):
                continue
            if disk.is_dir(path):
                yield from self.files(path, (*above, real))
            else:
                yield path

    def read(self, path: Path, limit: int = limits.FILE_BYTES) -> tuple[bytes, bool]:
        """A file's bytes, and whether it is executable."""
        self.files_read.add(str(path))
        try:
            status = disk.stat(path)
            if not stat.S_ISREG(status.st_mode):
                raise Unreadable("is not a regular file")
            if status.st_size > limit:
                raise Unreadable(f"is larger than {limit // limits.MB} MB, which is the limit")
            self._bytes += status.st_size
            if self._bytes > limits.CORPUS_BYTES:
                self._refuse(f"is larger than {limits.CORPUS_BYTES // limits.MB} MB")
            data = disk.read(path)
            if data.startswith(_LFS_POINTER):
                raise NotFetched("it is only a pointer to a file in Git LFS")
            return data, bool(status.st_mode & stat.S_IXUSR)
        except OSError as error:
            if disk.is_link(path):
                raise Unreadable("is a link that leads nowhere") from None
            raise Unreadable(f"cannot be read: {error.strerror}") from None

    def read_text(self, path: Path) -> str:
        return decode_text(self.read(path, limits.ITEM_BYTES)[0])

    @contextmanager
    def reporting(self, path: Path) -> Iterator[None]:
        """Record what is unreadable as a problem of `path`, and go on."""
        try:
            yield
        except NotFetched as error:
            self.leave_out(path, str(error))
        except Unreadable as error:
            self.problems.append(error.at(self.display_path(path)))

    def _is_content(self, folder: Path, entry: os.DirEntry[str]) -> bool:
        # `._name` is a resource fork, as macOS leaves them in archives and on shared drives.
        if entry.name in _LITTER or entry.name.startswith("._"):
            return False
        if entry.name in ("local", "managed", "state") and folder.name == OWN:
            return False
        is_stand_in = entry.name.endswith(windows_names.STAND_IN_SUFFIX)
        if is_stand_in or (os.name == "nt" and windows_names.is_unusable(entry.name)):
            self.leave_out(Path(entry.path), windows_names.CAUSE)
            return False
        if entry.name == PACK_LOCK:
            self.packs.add(folder)
        if entry.path in self._ignored and entry.name != _PACKAGES:
            self.leave_out(Path(entry.path), "git ignores it")
        return entry.path not in self._ignored

    def _refuse(self, cause: str) -> None:
        raise SkillkitError(Problem(f"{cause}, which is the limit; name a subfolder", self.label))


def _ignored_by_git(root: Path) -> set[str]:
    listing = disk.git(root, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    paths = [path for path in listing.split("\0") if path]
    # A source that is ignored as a whole, such as a vendored one, is no part of that repository.
    return set() if "./" in paths else {str(root / path) for path in paths}
