"""Reading inside one folder, never beyond it, and within the limits."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from skillkit._base.disk import RealPaths, disk
from skillkit._base.errors import Problem, SkillkitError, Unreadable
from skillkit._base.paths import PACK_LOCK
from skillkit._base.text import decode_text
from skillkit._read import limits

_LITTER = {".git", ".hg", ".svn", "node_modules", "__pycache__", ".venv", ".DS_Store", "Thumbs.db"}


class Folder:
    """A source. `label` is what messages call it; links may lead anywhere inside `bound`."""

    def __init__(self, root: Path, label: str, bound: Path | None = None) -> None:
        self.root = Path(disk.real_path(root))
        self.label = label
        self.problems: list[Problem] = []
        self.packs: set[Path] = set()
        """The packed trees that were come across."""
        self.real = RealPaths()
        self._bound = os.path.join(disk.real_path(bound or root), "")
        self._files = self._bytes = 0

    def show(self, path: Path) -> str:
        relative = os.path.relpath(path, self.root).replace(os.sep, "/")
        return relative if self.label in ("", ".") else f"{self.label.rstrip('/')}/{relative}"

    def holds(self, path: Path) -> bool:
        return (self.real(path) + os.sep).startswith(self._bound)

    def admits(self, path: Path) -> bool:
        """`holds`, with a problem recorded if not."""
        if not (inside := self.holds(path)):
            message = "is a link that leads out of the source; replace it with a copy"
            self.problems.append(Problem(message, self.show(path)))
        return inside

    def entries(self, folder: Path) -> list[os.DirEntry[str]]:
        if len(folder.parts) - len(self.root.parts) > limits.FOLDER_DEPTH:
            self._refuse(f"nests folders more than {limits.FOLDER_DEPTH} deep")
        # `._name` is a resource fork, as macOS leaves them in archives and on shared drives.
        found = [e for e in disk.entries(folder) if e.name not in _LITTER and not e.name.startswith("._")]
        if any(entry.name == PACK_LOCK for entry in found):
            self.packs.add(folder)
        return found

    def files(self, folder: Path, above: tuple[str, ...] = ()) -> Iterator[Path]:
        """Every file under `folder`, through links but not round a loop."""
        if (real := self.real(folder)) in above:
            return
        for entry in self.entries(folder):
            path = folder / entry.name
            self._files += 1
            if self._files > limits.FILE_COUNT:
                self._refuse(f"has more than {limits.FILE_COUNT:,} files")
            if entry.is_symlink() and not self.admits(path):
                continue
            if disk.is_dir(path):
                yield from self.files(path, (*above, real))
            else:
                yield path

    def read(self, path: Path, limit: int = limits.FILE_BYTES) -> tuple[bytes, bool]:
        """A file's bytes, and whether it is executable."""
        try:
            status = disk.stat(path)
            if not stat.S_ISREG(status.st_mode):
                raise Unreadable("is not a regular file")
            if status.st_size > limit:
                raise Unreadable(f"is larger than {limit // limits.MB} MB, which is the limit")
            self._bytes += status.st_size
            if self._bytes > limits.CORPUS_BYTES:
                self._refuse(f"is larger than {limits.CORPUS_BYTES // limits.MB} MB")
            return disk.read(path), bool(status.st_mode & stat.S_IXUSR)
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
        except Unreadable as error:
            self.problems.append(error.at(self.show(path)))

    def _refuse(self, cause: str) -> None:
        raise SkillkitError(Problem(f"{cause}, which is the limit; name a subfolder", self.label))
