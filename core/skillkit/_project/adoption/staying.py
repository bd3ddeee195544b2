"""Reporting all that stays in the harnesses' folders."""

from collections.abc import Collection, Iterator
from pathlib import Path

from skillkit._base.disk import disk
from skillkit._disk.tree import parents
from skillkit._model.artifacts import LEFT_IN_PLACE, Note
from skillkit._model.harness import Harness
from skillkit._project.adoption.drafts import Drafts
from skillkit._project.adoption.subfolders import nested_places
from skillkit._read.dialects import settings
from skillkit._read.folder import Folder
from skillkit._render.instructions import what_it_says

_WORKING_FOLDERS = ("worktrees", "sessions")


def harness_files(drafts: Drafts) -> Iterator[str]:
    """The files in the chosen harnesses' folders, and those that they read in the root."""
    for plugin in drafts.plugins:
        yield from _files_of(drafts.folder, plugin.harness)


def what_stays(drafts: Drafts, explained: Collection[str]) -> Iterator[Note]:
    """`explained` are the files and folders that already have a note."""
    folder, files = drafts.folder, drafts.user_files()

    def stays(path: str) -> bool:
        located = drafts.project.tree.locate(path) if files.is_inside(path) else path
        is_named = any(name in explained for name in (path, *parents(path)))
        is_blank = path.endswith(".md") and not what_it_says(files.text(path))
        return files.has(path) and located not in drafts.to_remove and not (is_named or is_blank)

    for plugin in drafts.project.plugins:
        for path in filter(stays, _files_of(folder, plugin.harness)):
            if plugin in drafts.plugins:
                yield Note(
                    f"{LEFT_IN_PLACE}: settings, and other files that are no items", _reported_as(path)
                )
            elif not drafts.is_chosen(path):
                yield Note(
                    f"{LEFT_IN_PLACE}: {plugin.name} is not among the chosen harnesses", _reported_as(path)
                )
    for path in filter(stays, settings.EDITOR_FILES):
        yield Note(f"{LEFT_IN_PLACE}: only an editor reads it", path)
    for subfolder, name in nested_places(folder):
        for path in filter(stays, _files_at(folder, folder.root / subfolder, name)):
            place = f"{subfolder}/{_reported_as(path.removeprefix(f'{subfolder}/'))}"
            yield Note(f"{LEFT_IN_PLACE}: it is for its own subfolder, and works there as before", place)


def _files_of(folder: Folder, harness: Harness) -> Iterator[str]:
    for name in filter(None, (*harness.root_files, harness.folder)):
        yield from _files_at(folder, folder.root, name)


def _files_at(folder: Folder, base: Path, name: str) -> Iterator[str]:
    path = base / name
    if not disk.is_dir(path) or disk.is_link(path):
        if disk.exists(path):
            yield folder.display_path(path)
        return
    for entry in folder.entries(path):
        is_its_own = entry.name in settings.SHARED_FOLDERS.get(name, [entry.name])
        if is_its_own and entry.name not in _WORKING_FOLDERS:
            inner = path / entry.name
            yield from map(
                folder.display_path, folder.walk(inner) if entry.is_dir(follow_symlinks=False) else [inner]
            )


def _reported_as(path: str) -> str:
    """A deep folder is named once, for all that it holds."""
    return "/".join(path.split("/")[:3])
