"""What a source would run by itself, which needs the user's consent."""

from collections.abc import Iterator
from dataclasses import dataclass

from skillkit._disk.tree import digest
from skillkit._model.items import ManifestItem
from skillkit._model.kinds import KINDS
from skillkit._model.manifest import Hook
from skillkit._model.selection import SelectedItems


@dataclass(frozen=True)
class Runnable:
    source: str
    what: str
    detail: str
    content: bytes = b""

    @property
    def fingerprint(self) -> str:
        return digest(f"{self.what}\n{self.detail}\n".encode() + self.content)

    def __str__(self) -> str:
        return f"{self.what}: {self.detail}"


def runnables(source: str, selection: SelectedItems) -> Iterator[Runnable]:
    """Locks hold the fingerprints, so a change to their wording would ask every user again."""
    for item in selection.items:
        if item.source != source:
            continue
        what = f"{KINDS[item.kind].label} {item.name}"
        if isinstance(item, ManifestItem) and isinstance(item.settings, Hook):
            what += f" on {item.settings.event}"
        for command in item.code_that_runs():  # which may start any of the item's own files
            yield Runnable(source, what, command, b"".join(file.data for file in item.files))
