"""What skillkit records of a plan: the lock, the local record, and what git is to ignore."""

from collections.abc import Sequence
from dataclasses import replace

from skillkit._base.paths import LOCAL, LOCAL_CONFIG
from skillkit._disk import repository
from skillkit._disk.changes import DiskPlan
from skillkit._disk.exclude import Exclusions
from skillkit._disk.lock import PROJECT_FORMAT, Lock
from skillkit._disk.plan import plan_unrecorded_write
from skillkit._disk.record import NOTHING_PRIVATE, record_of, record_path
from skillkit._disk.tree import folders_of
from skillkit._project.install_root import InstallRoot
from skillkit._project.item_hashes import item_hashes
from skillkit._project.loading import Loaded
from skillkit._project.personal import has_personal_files
from skillkit._project.project_output import ProjectOutput
from skillkit._project.versions import stamped
from skillkit_runtime.yielding import CAPABILITIES

_PERSONAL_INPUTS = {LOCAL, LOCAL_CONFIG}


def lock_of_team(
    project: InstallRoot,
    loaded: Loaded,
    harnesses: Sequence[str],
    packages: tuple[str, ...],
    packed_sources: tuple[str, ...],
    new_config_keys: Sequence[str],
) -> Lock:
    """The team's choices, as yet without any files."""
    return Lock(
        PROJECT_FORMAT,
        harnesses=tuple(harnesses),
        packages=packages,
        packed_sources=packed_sources,
        supplies=CAPABILITIES,
        sources=loaded.pins,
        readers=loaded.readers,
        items=item_hashes(loaded.selection),
        kept=loaded.kept,
        skipped=loaded.skipped,
        config_created=project.lock.config_created or project.config_data is None,
        config_keys=tuple(sorted({*project.lock.config_keys, *new_config_keys})),
    )


def lock_of_person(personal: Loaded) -> Lock:
    items = item_hashes(personal.selection)
    return Lock(PROJECT_FORMAT, sources=personal.pins, items=items, skipped=personal.skipped)


def add_lock(plan: DiskPlan, project: InstallRoot, team: Lock, output: ProjectOutput) -> None:
    """`team` has the team's choices. The plan's own lock describes everything, and is never committed."""
    whole = plan.lock
    assert whole
    files = {path: fingerprint for path, fingerprint in whole.files.items() if not output.is_private(path)}
    documents = {path: record for path, record in whole.documents.items() if not output.is_private(path)}
    empty_folders = sorted(folders_of([*files, *documents]).intersection(whole.empty_folders))
    committed = replace(team, files=files, documents=documents, empty_folders=tuple(empty_folders))
    committed = stamped(committed, project)
    plan.lock = replace(whole, format=committed.format, skillkit=committed.skillkit)
    if committed is not project.lock_in_file:
        plan.changes += plan_unrecorded_write(project.tree, project.lock_path, committed.encode())

    record = record_of(whole, committed)
    plan.private_paths = record.private.files.keys() | record.private.documents.keys()
    before = project.record.private if project.record else NOTHING_PRIVATE
    plan.private_paths |= (before.files.keys() | before.documents.keys()) & plan.removed_paths
    if plan.changes or plan.has_leftovers or record.private.encode() != before.encode():
        plan.record = record_path(project.lock_path), record.encode()


def add_exclusions(
    plan: DiskPlan, project: InstallRoot, paths: set[str], *, is_personal: bool = False
) -> None:
    """The personal files stay ignored for as long as they are there, even after an uninstall."""
    if project.target == "project":
        inputs = _PERSONAL_INPUTS if is_personal or has_personal_files(project) else set()
        changes = Exclusions(project.tree).changes_for(paths | inputs)
        plan.changes[:0] = changes
        plan.private_paths |= {change.path for change in changes}


def unrecorded_output(project: InstallRoot) -> set[str]:
    """If the local record is lost, the paths that we told git to ignore are all that is known of it."""
    if project.record or project.target != "project":
        return set()
    known = {path for lock in project.history for path in (*lock.files, *lock.documents)}
    local_settings = {path for plugin in project.plugins for path in plugin.harness.local_settings.values()}
    paths = Exclusions(project.tree).paths() - _PERSONAL_INPUTS - known - local_settings
    return paths - repository.tracked(project.root, paths)


def earlier_locks(project: InstallRoot) -> list[Lock]:
    return repository.recent_locks(project.root) if project.target == "project" else []
