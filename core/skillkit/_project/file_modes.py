"""Keeping a skill's file that others cannot read, such as its `.env`, that way in each copy."""

import posixpath
import stat
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from skillkit._base.disk import disk
from skillkit._base.paths import LOCAL, OWN
from skillkit._disk.changes import Change, DiskPlan
from skillkit._disk.tree import Content
from skillkit._model.artifacts import Link
from skillkit._model.items import Skill
from skillkit._model.selection import SelectedItems
from skillkit._project.project_output import ProjectOutput


def umask_of(path: Path | str | None) -> int:
    """All the permissions of the group and of others, where they cannot read the file."""
    if path is None or not disk.exists(path):
        return 0
    mode = disk.stat(path).st_mode
    return (0 if mode & stat.S_IRGRP else stat.S_IRWXG) | (0 if mode & stat.S_IROTH else stat.S_IRWXO)


def delivered_paths(output: ProjectOutput, skill: Skill, name: str) -> list[str]:
    """Where a skill's file lands. Where links are off, each link is a copy of the folder."""
    folder = posixpath.dirname(output.context.plain_path(skill))
    copies = [a.path for _, a in output.rendered.artifacts if isinstance(a, Link) and a.target == folder]
    return [f"{output.context.tree.locate(place)}/{name}" for place in (folder, *copies)]


def umasks_of(
    output: ProjectOutput, selection: SelectedItems, coming: Mapping[str, Content]
) -> dict[str, int]:
    """By path. `coming` are files that this run is about to write."""
    umasks = output.umasks | {path: content.umask for path, content in coming.items() if content.umask}
    for skill in selection.skills:
        if skill.id in selection.personal_ids or skill.source.endswith((OWN, LOCAL)):
            for file in skill.files:
                if umask := umask_of(file.origin):
                    umasks |= dict.fromkeys(delivered_paths(output, skill, file.path), umask)
    return umasks


def keep_unreadable(plan: DiskPlan, umasks: Mapping[str, int]) -> None:
    """A copy that git does not see is also written again if more people can read it than its original.

    For any other, that would be drift in a clone, since git keeps no such permissions.
    """
    for number, change in enumerate(plan.changes):
        if change.after and change.path in umasks:
            plan.changes[number] = replace(change, after=replace(change.after, umask=umasks[change.path]))
    unchanged = (umasks.keys() & plan.private_paths) - {change.path for change in plan.changes}
    for path in sorted(unchanged):
        found = plan.tree.read(path)
        if found and umasks[path] & ~umask_of(plan.tree.full(path)):
            plan.changes.append(Change(path, found, replace(found, umask=umasks[path])))
