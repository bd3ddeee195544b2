"""Reading a source without all of its files' content."""

from collections.abc import Callable
from pathlib import Path

from skillkit._base.text import decode_text
from skillkit._read import limits
from skillkit._read.folder import Folder, NotFetched
from skillkit._sources.stand_ins import blob_named_by


class PartialFolder(Folder):
    """It notes what a reading went without, so that the caller can get that and read again."""

    def __init__(
        self,
        root: Path,
        label: str,
        boundary: Path | None = None,
        *,
        ask_git: bool = False,
        commit: str = "",
        takes: Callable[[Path], bool],
    ) -> None:
        """`takes` says which of the files that come with items are to be read."""
        super().__init__(root, label, boundary, ask_git=ask_git)
        self._commit = commit
        self._takes = takes
        self.unread: set[Path] = set()
        """Files that come with items, and that were given as empty."""
        self.missing_texts: set[Path] = set()
        """Items' own files and manifests that are not fetched. A reading that lacks one is of no use."""

    def read(self, path: Path, limit: int = limits.FILE_BYTES) -> tuple[bytes, bool]:
        if self._takes(path):
            data, executable = super().read(path, limit)
            if not self._is_stand_in(data):
                return data, executable
        self.files_read.add(str(path))
        self.unread.add(path)
        return b"", False

    def read_text(self, path: Path) -> str:
        data, _ = super().read(path, limits.ITEM_BYTES)
        if self._is_stand_in(data):
            self.missing_texts.add(path)
            raise NotFetched("it is not fetched yet")
        return decode_text(data)

    def _is_stand_in(self, data: bytes) -> bool:
        return bool(self._commit and blob_named_by(data, self._commit))
