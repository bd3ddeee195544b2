"""Which living rules cover a path, and which of them is the most specific."""

from __future__ import annotations

import os
import re

from skillkit_runtime import Row
from skillkit_runtime.index import matches
from skillkit_runtime.living.project import Project

_WILDCARD = re.compile(r"\*+|\?|(?<!\\)\[[^\]]*\]+")


def covering_rules(project: Project, path: str, *, is_folder: bool = False) -> tuple[list[str], list[str]]:
    """The most specific rules for a path, and their parents, the nearest first."""
    ranks = _ranks(project, path, is_folder or os.path.isdir(os.path.join(project.root, path)))
    names = sorted(sorted(ranks), key=ranks.__getitem__, reverse=True)
    nearest = [name for name in names if ranks[name] == ranks[names[0]]]
    return nearest, names[len(nearest) :]


def parents(project: Project, name: str) -> list[str]:
    """The wider rules that cover a rule's own paths, the nearest first."""
    found = {}
    for glob in project.rules[name]["globs"]:
        if not glob.startswith("!"):
            for other, rank in _ranks(project, _example(glob), is_folder=False).items():
                if rank < _specificity(glob) and other != name:
                    found[other] = rank
    return sorted(sorted(found), key=found.__getitem__, reverse=True)


def folder_of(glob: str) -> str:
    """The part of a glob before the first name with a wildcard."""
    return re.sub(r"(?:^|/)[^/]*[*?\[].*", "", glob.removeprefix("./")).strip("/")


def _ranks(project: Project, path: str, is_folder: bool) -> dict[str, tuple[int, int]]:
    """For each rule that covers the path, how specific its best glob for it is."""
    rows = project.index["living"]
    hits = [row for row in rows if _glob_matches(row, path, is_folder)]
    excluded = {name for *_, glob, names in hits if glob[0] == "!" for name in names}
    hits.sort(key=lambda row: _specificity(row[2]))
    return {name: _specificity(glob) for *_, glob, names in hits for name in names if name not in excluded}


def _glob_matches(row: Row, path: str, is_folder: bool) -> bool:
    """A glob matches a folder if it names that part of the tree, and would match files in the folder."""
    glob = row[2].lstrip("!")
    if is_folder:
        last = glob.rpartition("/")[2]
        if "*" not in last or not (_specificity(glob)[0] or last in ("*", "**")):
            return False
        path = f"{path}/{_example(last)}"
    return bool(matches([[row[0], row[1], glob, [""]]], [path]))


def _specificity(glob: str) -> tuple[int, int]:
    """A sort key: the number of segments without a wildcard, and then of literal characters."""
    segments = glob.strip("/").split("/")
    literal = sum(not _WILDCARD.search(segment) for segment in segments)
    return literal, sum(len(_WILDCARD.sub("", segment)) for segment in segments)


def _example(glob: str) -> str:
    path = re.sub(r"(?<!\\)\[([^!^])[^\]]*\]", r"\1", glob.lstrip("/").replace("**/", ""))
    return re.sub(r"\*+|\?", "_", path).replace("\\", "")
