"""The harness files that lie in a project's subfolders."""

from collections.abc import Iterator

from skillkit._base.disk import disk
from skillkit._base.paths import CONFIG
from skillkit._read.dialects import dialect_of, generated
from skillkit._read.fixtures import is_test_data
from skillkit._read.folder import Folder


def nested_places(folder: Folder) -> list[tuple[str, str]]:
    """Each harness folder or instruction file below the root, as its subfolder and its name.

    Not in what git ignores, in test data, or in a folder that is a repository or a project of its own.
    """
    return list(_search(Folder(folder.root, ".", ask_git=True), ""))


def _search(folder: Folder, subfolder: str) -> Iterator[tuple[str, str]]:
    base = folder.root / subfolder
    is_separate = disk.exists(base / ".git") or disk.exists(base / CONFIG)
    if subfolder and (is_separate or is_test_data(base.relative_to(folder.root) / "file")):
        return
    for entry in folder.entries(base):
        if dialect_of([entry.name]) or entry.name in (".agents", ".mcp.json", *generated.INSTRUCTION_NAMES):
            if subfolder:
                yield subfolder, entry.name
        elif entry.is_dir(follow_symlinks=False) and not entry.name.startswith("."):
            yield from _search(folder, f"{subfolder}/{entry.name}".lstrip("/"))
