"""Keeping an edit to a managed file, as an override in the project's corpus."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from skillkit._base.errors import Problem, SkillkitError, Unreadable, UsageError
from skillkit._disk.tree import Content
from skillkit._model.artifacts import Note
from skillkit._project import override_files
from skillkit._project.install import InstallOptions, plan_install
from skillkit._project.install_root import InstallRoot
from skillkit._project.plan import InternalPlan
from skillkit._project.plan_with_new_files import plan_with_new_files
from skillkit._project.source_reader import LoadOptions


class NotAnEdit(UsageError):
    def __init__(self, path: str) -> None:
        super().__init__(
            Problem("is not an edited skill, rule, agent or command that skillkit manages", path)
        )
        self.path = path


def name_in(project: InstallRoot, path: Path) -> str:
    return os.path.relpath(os.path.realpath(path), project.root).replace(os.sep, "/")


def plan_overrides(
    project: InstallRoot, paths: Sequence[Path], load_options: LoadOptions, *, force: bool = False
) -> tuple[InternalPlan, dict[str, list[str]]]:
    """The plan, and for each override the edited file that it came from.

    Other edited files stay as they are, unless `force` replaces them.
    """
    project.require_set_up()
    edits = plan_install(project, InstallOptions(), load_options).edits()
    files: dict[str, Content] = {}
    origins: dict[str, list[str]] = {}
    adopted_ids = set()
    for path in paths:
        name = name_in(project, path)
        try:
            found = list(edits.in_file(project.tree.locate(name)))
        except (Unreadable, ValueError) as error:
            raise SkillkitError(Problem(str(error), name, getattr(error, "line", 0))) from None
        if not found and (places := edits.places_to_edit(project.tree.locate(name))):
            raise UsageError(
                Problem("an edit to a server, a hook or a check cannot be adopted", name),
                remedy=f"Make it in {' or '.join(places)}, and run `skillkit install --force`.",
            )
        if not found:
            raise NotAnEdit(name)
        for item, text in found:
            new = override_files.files_of(item, text, partial(edits.is_personal, item))
            if any(files.get(key, content) != content for key, content in new.items()):
                raise SkillkitError(
                    Problem(f"is a second, different edit of {item.id}; adopt one of them", name)
                )
            files |= new
            adopted_ids.add(item.id)
            origins.setdefault(override_files.own_path(item), []).append(name)
    others = (
        set()
        if force
        else edits.edited - edits.adopted_paths - {p for names in origins.values() for p in names}
    )
    options = InstallOptions(to_remove=edits.adopted_paths, user_owned_files=files, to_leave=others)
    plan = plan_with_new_files(project, options, load_options)
    for other in sorted(others):
        message = "also edited, and left as it is"
        if not edits.carried_by(other).isdisjoint(adopted_ids):
            message = "a second, different edit, which is left as it is; adopting it would replace this one"
        plan.rendered.notes.append(("", Note(message, other, needs_action=True)))
    return plan, origins
