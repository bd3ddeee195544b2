"""Planning an uninstall. Taking everything out needs only the lock."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from skillkit._base.disk import disk
from skillkit._base.errors import UsageError, suggestion
from skillkit._base.paths import BACKUPS, LOCAL, LOCAL_CONFIG, MANIFEST, OWN
from skillkit._disk.plan import compare, plan_unrecorded_write
from skillkit._model.artifacts import Note
from skillkit._model.items import BaseItem
from skillkit._model.selection import SelectedItems
from skillkit._project.config_file import without_selection
from skillkit._project.install import InstallOptions, plan_install
from skillkit._project.install_root import InstallRoot
from skillkit._project.personal import has_personal_files, load_selection, personal_view
from skillkit._project.plan import InternalPlan
from skillkit._project.records import add_exclusions, unrecorded_output
from skillkit._project.selection_change import SelectionChange
from skillkit._project.source_reader import LoadOptions
from skillkit._project.sources import find_source, named_sources, saved_sources
from skillkit._project.unknown_lines import save_unknown_lines
from skillkit._render.gather import Rendered
from skillkit._select.selectors import nearest
from skillkit._sources.spec import Source, without_credentials
from skillkit_runtime.selectors import matching

# By name only, so that a corpus that cannot be read does not stand in the way of an uninstall.
_HOLD_ITEMS = (MANIFEST, "skills", "rules", "agents", "commands", "hooks", "local")


def plan_uninstall(
    project: InstallRoot, sources: Sequence[str], harnesses: Sequence[str], cwd: Path
) -> InternalPlan:
    if not sources and not harnesses:
        return _everything(project)
    project.require_set_up()
    if sources and harnesses:
        raise UsageError("all harnesses share one selection, so name either sources or --harnesses")
    if harnesses:
        installed = project.plugins.expand(project.config.harnesses or project.lock.harnesses)
        dropped = installed if "all" in harnesses else project.plugins.expand(harnesses)
        if unknown := [name for name in dropped if name not in installed]:
            raise UsageError(
                *(f"'{name}' is not installed here{suggestion(name, installed)}" for name in unknown)
            )
        kept = [name for name in installed if name not in dropped]
        if not kept:
            return _everything(project)
        return replace(
            plan_install(project, InstallOptions(harnesses=kept), LoadOptions()), named_for_removal=dropped
        )

    names_of_items = [text for text in sources if not find_source(project, text, cwd)]
    gone = named_sources(project, [text for text in sources if text not in names_of_items], cwd)
    remaining = [source for source in saved_sources(project) if source not in gone]
    if names_of_items:
        return _without_items(project, names_of_items, remaining, cwd)
    has_own_items = any(corpus.items or (corpus.root / MANIFEST).exists() for corpus in project.own_layer())
    if not (remaining or has_own_items or has_personal_files(project)):
        return _everything(project)
    plan = _plan(project, remaining, SelectionChange())
    return replace(plan, named_for_removal=plan.item_changes()["removed"])


def _without_items(
    project: InstallRoot, selectors: Sequence[str], sources: Sequence[Source], cwd: Path
) -> InternalPlan:
    """A pick is taken back. An item that is selected in another way too is excluded."""
    before = load_selection(project, LoadOptions())
    items = _named_items(project, selectors, before, cwd)
    unpick = {
        source.text: [before.original_ids[item.id] for item in items if item.source == source.text]
        for source in sources
    }
    ids = [item.id for item in items]
    plan = _plan(project, sources, SelectionChange(unpick=unpick))
    exclude: list[str] = []
    # An exclusion for one source may uncover an item that the excluded one had overridden.
    while more := [text for text in _exclusions(ids, plan.selection) if text not in exclude]:
        exclude += more
        plan = _plan(project, sources, SelectionChange(unpick=unpick, exclude=exclude))
    return replace(plan, named_for_removal=ids)


def _exclusions(ids: Sequence[str], selection: SelectedItems) -> Iterator[str]:
    """A selector for each of `ids` that is still selected. It names a source only to spare another's item."""
    team = [item for item in selection.items if item.id not in selection.personal_ids]
    staying = {selection.original_ids[item.id] for item in team if item.id not in ids}
    for item in (item for item in team if item.id in ids):
        id = selection.original_ids[item.id]
        yield f"{_source_name(item.source, selection)}:{id}" if id in staying else id


def _source_name(source: str, selection: SelectedItems) -> str:
    """Its short name if no other has that, since a selector with a ref would not outlive the ref."""
    for corpus in (corpus for corpus in selection.sources if corpus.source == source):
        if [other.name.lower() for other in selection.sources].count(corpus.name.lower()) == 1:
            return corpus.name
    return source


def _named_items(
    project: InstallRoot, selectors: Sequence[str], selection: SelectedItems, cwd: Path
) -> list[BaseItem]:
    names = {corpus.source: [corpus.source, corpus.name] for corpus in selection.sources}
    ids, items = [item.id for item in selection.items], []
    for selector in selectors:
        found = set(matching(selector.rpartition(":")[2], ids))
        named = [
            i
            for i in selection.items
            if i.id in found and matching(selector, [i.id], names.get(i.source, ()))
        ]
        of_team = [item for item in named if item.id not in selection.personal_ids]
        if not of_team and (named or _is_personal_source(project, selector, cwd)):
            raise UsageError(
                f"'{without_credentials(selector)}' is personal; remove it from {LOCAL}/ or in {LOCAL_CONFIG}"
            )
        if not named:
            hint = suggestion(selector, (source.text for source in saved_sources(project)))
            hint = hint if "did you mean" in hint else nearest(selector, ids)
            raise UsageError(
                f"'{without_credentials(selector)}' does not name one of the installed sources or items{hint}"
            )
        items += of_team
    return items


def _is_personal_source(project: InstallRoot, text: str, cwd: Path) -> bool:
    return has_personal_files(project) and find_source(personal_view(project), text, cwd) is not None


def _plan(project: InstallRoot, sources: Sequence[Source], change: SelectionChange) -> InternalPlan:
    return plan_install(project, InstallOptions(sources=sources, selection_change=change), LoadOptions())


def _everything(project: InstallRoot) -> InternalPlan:
    changes = compare(project.tree, project.history, (), None, to_remove=unrecorded_output(project))
    add_exclusions(changes, project, set())
    changes.changes += plan_unrecorded_write(project.tree, project.lock_path, None)
    if project.config_data is not None and project.history:
        left = without_selection(
            project.config_data,
            project.config_path,
            created=project.lock.config_created,
            added=project.lock.config_keys,
        )
        changes.changes += plan_unrecorded_write(project.tree, project.config_path, left)
    everything = {name for lock in project.history for name in (*lock.items, *lock.harnesses)}
    notes = [*_what_stays(project), *save_unknown_lines(changes)]
    return InternalPlan(
        harnesses=project.lock.harnesses,
        disk=changes,
        rendered=Rendered(notes=[("", note) for note in notes]),
        named_for_removal=everything,
    )


def _what_stays(project: InstallRoot) -> Iterator[Note]:
    """After `adopt`, the files that go now were the only ones of the project's that a harness read."""
    folder = project.root / OWN
    names = {entry.name for entry in disk.entries(folder)} if disk.is_dir(folder) else set()
    if not project.lock.harnesses or names.isdisjoint(_HOLD_ITEMS):
        return
    harnesses = ",".join(project.lock.harnesses)
    if project.target == "user":
        yield Note(f"your own items stay in ~/{OWN}/, where no harness reads them")
        return
    yield Note(f"the project's own items stay in {OWN}/, where no harness reads them", needs_action=True)
    yield Note(f"to deliver them again: `skillkit init --harnesses {harnesses}`, then `skillkit install`")
    yield Note("to keep them working without skillkit: deliver them again, then `skillkit eject`")
    backup = f" or in {BACKUPS}/" if disk.is_dir(project.root / BACKUPS) else ""
    yield Note(f"`uninstall` puts back no file that `adopt` took; look for those in git's history{backup}")
