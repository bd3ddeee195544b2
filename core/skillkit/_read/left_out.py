"""Naming all that a source holds and that no item uses."""

import os
import re
from collections.abc import Collection
from pathlib import Path

from skillkit._base.disk import disk
from skillkit._read.dialects.extension_code import name_extension_code
from skillkit._read.folder import Folder

_NOT_CONTENT = re.compile(
    r"(?i)(?:^|/)(?:"
    r"(?:readme|licen[cs]e|copying|notice|changelog|contributing|code_of_conduct|security|authors|codeowners)"
    r"(?:[._-][^/]*)?"
    r"|\.git[a-z-]*|\.keep|\.editorconfig|skillkit[a-z-]*\.(?:toml|lock)"
    r")$"
    r"|^\.github/(?:workflows|issue_template|pull_request_template|dependabot|funding)"
    r"|^evaluations/"
)
_SUBMODULE = re.compile(r"(?m)^\s*path\s*=\s*(.+?)\s*$")


def report_unused_files(folder: Folder, generated: Collection[str]) -> None:
    """Call it when all else is read. A folder of which nothing is used is named as a whole."""
    _report_submodules(folder)
    name_extension_code(folder, generated)
    named = {str(entry.path) for entry in folder.left_out}
    used = folder.files_read | set(map(folder.real, folder.files_read)) | set(generated)
    in_use = set()
    for file in used | named:
        while (file := os.path.dirname(file)) not in in_use:
            in_use.add(file)
    reached = used | in_use
    for path in folder.all_files:
        if str(path) in used:
            continue
        relative = path.relative_to(folder.root).as_posix()
        if _NOT_CONTENT.search(relative) or _leads_to(folder, path, reached):
            continue
        places = [str(place) for place in (path, *path.parents)]
        if not named.isdisjoint(places):
            continue
        outermost = [
            place
            for place in places
            if place not in in_use and place.startswith(os.path.join(folder.root, ""))
        ][-1]
        named.add(outermost)
        folder.leave_out(Path(outermost), "no item uses it")


def _leads_to(folder: Folder, path: Path, used: set[str]) -> bool:
    return disk.is_link(path) and folder.real(path) in used


def _report_submodules(folder: Folder) -> None:
    for parent in dict.fromkeys((folder.root, folder.boundary)):
        if folder.exists(parent / ".gitmodules"):
            for name in _SUBMODULE.findall(disk.read(parent / ".gitmodules").decode(errors="replace")):
                path = Path(os.path.normpath(parent / name.replace("\0", "")))
                if path.is_relative_to(folder.root) and not (disk.is_dir(path) and disk.entries(path)):
                    folder.leave_out(path, "it is a git submodule, which is not fetched")
