"""Probing a project as it is and as `adopt` would leave it, and comparing what its harnesses get."""

import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from skillkit._disk.changes import Change
from skillkit._drive.traces import plain
from skillkit._features.doctor.probe import Options, Probed, probe
from skillkit._features.doctor.real_secrets import RealSecrets
from skillkit._features.doctor.scratch import copy_harness_files
from skillkit._features.doctor.subject import Subject
from skillkit._model.items import Item
from skillkit._model.selection import SelectedItems
from skillkit._plugins.registry import Plugin
from skillkit._project.adoption.plan import Adoption
from skillkit._project.install_root import InstallRoot, open_install_root
from skillkit._read.dialects.formats import FORMATS, OWN_FORMAT
from skillkit._render.context import RenderContext

_WORKING = ("once", "cut", "hidden", "early")


@dataclass
class Comparison:
    """One harness. With a `cause`, it could not be compared."""

    cause: str = ""
    same: list[str] = field(default_factory=list)
    differences: list[str] = field(default_factory=list)


def compare(project: InstallRoot, adoption: Adoption, plugin: Plugin, options: Options) -> Comparison:
    """Only what worked before counts: a harness may well gain the items of the others."""
    items = list(_own_items(project, plugin, adoption.originals))
    if not items:
        return Comparison("none of the items came from it")
    subject = _subject(project.root, project, plugin, items)
    before = probe(subject, plugin, options)
    if before.status != "probed":
        return Comparison(before.cause)
    with tempfile.TemporaryDirectory(prefix="skillkit-adopted-", ignore_cleanup_errors=True) as folder:
        copy = Path(folder).resolve() / "project"
        copy_harness_files(subject, copy, RealSecrets(subject, plugin.name), with_code=False)
        _replay(adoption.plan.changes, copy)
        after = probe(_subject(copy, project, plugin, items), plugin, options)
    if after.status != "probed":
        return Comparison(differences=[after.cause])
    adopted_files = {item.path.relative_to(project.root).as_posix() for item in adoption.originals}
    return _judge(items, adopted_files, before, after)


def _own_items(project: InstallRoot, plugin: Plugin, originals: Sequence[Item]) -> Iterator[Item]:
    """Under the names by which the harness knows them. Items in no harness's folder may be anyone's."""
    seen = set()
    for item in originals:
        if item.dialect not in (plugin.name, "") or not item.body:
            continue
        written_in, parts = FORMATS.get(plugin.name, OWN_FORMAT), item.path.relative_to(project.root).parts
        if item.kind == "command" and item.dialect:
            item = item.renamed(written_in.separator.join([*parts[2:-1], item.path.stem]))
        elif item.kind == "skill" and item.dialect and written_in.names_skills_by_folder:
            item = item.renamed(item.path.parent.name)
        if item.id not in seen:
            seen.add(item.id)
            yield item


def _subject(root: Path, original: InstallRoot, plugin: Plugin, items: Sequence[Item]) -> Subject:
    """The same items, to be looked for in the project at `root`."""
    project = open_install_root(root, original.plugins)
    context = RenderContext(SelectedItems(items=tuple(items)), [plugin], project.tree)
    files = [os.path.relpath(item.path, original.root) for item in items]
    return Subject(project, [plugin], context, more_files=files)


def _replay(changes: Sequence[Change], root: Path) -> None:
    for change in sorted(changes, key=lambda change: change.after is not None):
        path, after = root / change.path, change.after
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        path.unlink(missing_ok=True)
        if after is None:
            continue
        path.parent.mkdir(parents=True, exist_ok=True)
        if after.kind == "link":
            path.symlink_to(os.fsdecode(after.data), target_is_directory=True)
        else:
            path.write_bytes(after.data)
            path.chmod(0o755 if after.executable else 0o644)


def _judge(items: Sequence[Item], adopted_files: set[str], before: Probed, after: Probed) -> Comparison:
    """An instruction file among `adopted_files` is judged as the rule that it becomes."""
    result = Comparison()
    states = {verdict.item: verdict.state for verdict in after.verdicts}
    for verdict in before.verdicts:
        state = states.get(verdict.item)
        if verdict.state not in _WORKING or verdict.item in adopted_files:
            continue
        if state == verdict.state or (verdict.state, state) == ("cut", "once"):
            result.same.append(verdict.item)
        else:
            result.differences.append(f"{verdict.item} was {verdict.state}, and would be {state}")
    for command in (item for item in items if item.kind == "command"):
        about = plain(command.description)
        if about in plain(before.received) and about not in plain(after.received):
            result.differences.append(f"{command.id} would no longer be listed to the model")
    return result
