"""Ending the management of a project, and keeping what was delivered. It needs only the lock."""

from collections.abc import Iterator
from dataclasses import replace

from skillkit._base.errors import NOTHING_WRITTEN, SkillkitError, Unreadable
from skillkit._base.paths import MANAGED
from skillkit._disk.changes import Change, DiskPlan
from skillkit._disk.documents import open_editor
from skillkit._disk.owned import Owned, OwnedDocument
from skillkit._disk.plan import NOTICE, plan_unrecorded_write
from skillkit._disk.record import record_path
from skillkit._disk.tree import Content
from skillkit._formats.editors.blocks import BlockEditor
from skillkit._formats.editors.lines import LineEditor
from skillkit._model.artifacts import Note
from skillkit._project.install_root import InstallRoot
from skillkit._project.personal import has_personal_files
from skillkit._project.plan import InternalPlan
from skillkit._project.records import add_exclusions
from skillkit._project.unknown_lines import save_unknown_lines
from skillkit._project.versions import downgrade
from skillkit._render.formatters import without_formatter_comments
from skillkit._render.gather import Rendered


def plan_eject(project: InstallRoot) -> InternalPlan:
    project.require_set_up()
    tree, owned = project.tree, Owned(project.tree, project.history)
    plan = DiskPlan(tree, project.history, keeps_state=True)
    # Some of the ignored output is then personal, so all of it must stay out of git's sight.
    stays_ignored = has_personal_files(project)
    for path in sorted(owned.files):
        plan.changes += _without_notice(path, tree.read(path))
    for path, document in sorted(owned.documents.items()):
        if not (stays_ignored and path == ".gitignore"):
            plan.changes += _without_markers(path, tree.read(path), document)
    if not stays_ignored:
        add_exclusions(plan, project, set())
    plan.changes += plan_unrecorded_write(tree, record_path(project.lock_path), None)
    plan.changes += plan_unrecorded_write(tree, project.lock_path, None)
    plan.changes += (
        replace(change, save=True) for change in plan_unrecorded_write(tree, project.config_path, None)
    )
    notes = [("", note) for note in (*_notes(project, owned, stays_ignored), *save_unknown_lines(plan))]
    return InternalPlan(disk=plan, rendered=Rendered(notes=notes), downgrade=downgrade(project))


def _without_notice(path: str, found: Content | None) -> Iterator[Change]:
    """The file is now the place to edit."""
    if found and found.kind == "file" and path.endswith((".md", ".mdc", ".toml")):
        data = NOTICE.sub(b"", found.data, count=1)
        if data != found.data:
            yield Change(path, found, replace(found, data=data), shared=True)


def _without_markers(path: str, found: Content | None, document: OwnedDocument) -> Iterator[Change]:
    """Instructions stay as plain text, and settings as they are. Lists of generated files go."""
    if found is None:
        return
    try:
        editor = open_editor(path, found)
        if not isinstance(editor, BlockEditor):
            return
        for address in document.parts:
            # A harness's ignore file for secrets must go on working.
            if isinstance(editor, LineEditor) and not str(address).endswith("secrets"):
                editor.remove(address)
            else:
                editor.unmark(address, without_formatter_comments)
    except Unreadable as error:
        raise SkillkitError(error.at(path), remedy=NOTHING_WRITTEN) from None
    after = None if document.created and editor.is_blank() else replace(found, data=editor.encode())
    if after != found:
        yield Change(path, found, after, shared=True)


def _notes(project: InstallRoot, owned: Owned, stays_ignored: bool) -> Iterator[Note]:
    if any(path.startswith(f"{MANAGED}/") for path in owned.files):
        yield Note(f"keep {MANAGED}: the delivered files link to it, and hooks run from it")
    if project.config.maintenance.enabled:
        yield Note("living rules are no longer maintained in the background")
    for name in project.lock.packed_sources:
        yield Note("a source's native package no longer yields to these files", name)
    if stays_ignored:
        yield Note("what git ignored stays ignored, by the marked lines in .git/info/exclude")
