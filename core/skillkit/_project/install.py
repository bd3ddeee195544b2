"""Planning an install. Update, status, diff and a partial uninstall are the same plan."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from skillkit._base.disk import disk
from skillkit._base.errors import UsageError
from skillkit._base.text import first_few
from skillkit._disk.changes import DiskPlan
from skillkit._disk.drafts import add_drafts
from skillkit._disk.lock import combined
from skillkit._disk.plan import compare, keep_edited_files, plan_unrecorded_write
from skillkit._disk.project_files import ProjectFiles
from skillkit._disk.repository import is_in_repository
from skillkit._disk.tree import Content
from skillkit._model.artifacts import Note
from skillkit._model.selection import SelectedItems
from skillkit._project import config_file
from skillkit._project.file_modes import keep_unreadable, umasks_of
from skillkit._project.git_visibility import GitVisibility
from skillkit._project.ignored_output import ignored_output
from skillkit._project.incomplete_checkout import require_complete_checkout
from skillkit._project.install_root import InstallRoot
from skillkit._project.loading import load, source_reader
from skillkit._project.native_packages import known_as_packed
from skillkit._project.personal import load_personal, with_personal
from skillkit._project.personal_skill_files import add_personal_skill_files
from skillkit._project.plan import InternalPlan
from skillkit._project.project_output import render_project
from skillkit._project.records import (
    add_exclusions,
    add_lock,
    earlier_locks,
    lock_of_person,
    lock_of_team,
    unrecorded_output,
)
from skillkit._project.selection_change import SelectionChange, changed_settings
from skillkit._project.source_reader import LoadOptions
from skillkit._project.sources import saved_sources
from skillkit._project.unknown_lines import save_unknown_lines
from skillkit._project.versions import downgrade
from skillkit._render.context import RenderContext
from skillkit._sources.spec import GitSource, Source, parse_source


@dataclass(frozen=True, kw_only=True)
class InstallOptions:
    """What the user asks for now. `None` keeps what is saved."""

    sources: Sequence[Source] | None = None
    harnesses: Sequence[str] | None = None
    selection_change: SelectionChange = field(default_factory=SelectionChange)
    languages: Sequence[str] | None = None
    finds_packages: bool = False
    """Whether to look on this machine for packages of the sources. A check must not depend on that."""
    to_remove: Collection[str] = ()
    """Files of the user's that are to be taken away."""
    user_owned_files: Mapping[str, Content] = field(default_factory=dict)
    """Files to write for the user, which are theirs from then on."""
    to_leave: Collection[str] = ()
    """Edited files that are to stay as they are."""


def plan_install(project: InstallRoot, options: InstallOptions, load_options: LoadOptions) -> InternalPlan:
    sources = saved_sources(project) if options.sources is None else options.sources
    harnesses = _harnesses(project, options)
    plugins = project.plugins.require(harnesses)
    settings = _settings_to_save(project, options, sources, harnesses)
    reader = source_reader(project, replace(project.config, **settings), sources, load_options)
    settings |= changed_settings(options.selection_change, project, sources, reader)
    config = replace(project.config, **settings)
    loaded = load(project, config, sources, load_options, reader)
    personal = load_personal(replace(project, config=config), loaded.selection, load_options)
    selection = with_personal(loaded.selection, personal)

    to_remove = {*options.to_remove, *unrecorded_output(project)}
    files = ProjectFiles(project.tree, project.history, to_remove)
    packed = known_as_packed(project, loaded.selection, plugins, asks_this_machine=options.finds_packages)

    def context_for(items: SelectedItems) -> RenderContext:
        tree, target = project.tree, project.target
        return RenderContext(items, plugins, tree, target, files=files, config=config, known_as_packed=packed)

    visibility = GitVisibility(project.tree, files, plugins)
    output = render_project(context_for, loaded.selection, selection, visibility)
    add_personal_skill_files(output, loaded.selection, options.user_owned_files)
    config_data, new_keys = config_file.save(project.config_data, project.config_path, settings)
    team_lock = lock_of_team(project, loaded, harnesses, output.packages, packed, new_keys)
    full_lock = combined([team_lock, lock_of_person(personal)]) if personal else team_lock
    is_committed = config.commit or project.target != "project"

    umasks = umasks_of(output, selection, options.user_owned_files)
    unknown_lines: list[Note] = []

    def plan_disk(*, copies: bool) -> DiskPlan:
        tree = project.tree
        result = compare(
            tree,
            project.history,
            output.rendered.artifacts,
            replace(full_lock, copies=copies),
            links=config.links is not False and not copies,
            to_remove=to_remove,
            earlier_locks=lambda: earlier_locks(project),
        )
        add_drafts(result)
        keep_edited_files(result, options.to_leave)
        for path, content in options.user_owned_files.items():
            result.changes += plan_unrecorded_write(tree, path, content.data, executable=content.executable)
        result.changes += plan_unrecorded_write(tree, project.config_path, config_data)
        add_lock(
            result,
            project,
            replace(team_lock, copies=copies) if is_committed else replace(team_lock, items={}),
            output,
        )
        assert result.lock
        hidden = visibility.to_exclude(result.private_paths - result.removed_paths, result.lock.documents)
        add_exclusions(result, project, hidden, is_personal=personal is not None)
        keep_unreadable(result, umasks)
        unknown_lines.extend(save_unknown_lines(result))
        return result

    plan = InternalPlan(
        disk=plan_disk(copies=project.lock.copies and config.links is None),
        selection=selection,
        harnesses=tuple(harnesses),
        rendered=output.rendered,
        context=output.context,
        untrusted=[*loaded.untrusted, *(personal.untrusted if personal else ())],
        earlier_pins={text: pin for text in full_lock.sources if (pin := reader.earlier_pin(text))},
        downgrade=downgrade(project),
        with_copies=None if config.links else lambda: plan_disk(copies=True),
    )
    require_complete_checkout(project, plan, [*loaded.folders, *(personal.folders if personal else ())])
    if project.target == "project":
        plan.ignored_output = ignored_output(plan.disk)
    notes = [*plan.ignored_output.values(), *unknown_lines, *_notes(project, options, plan, visibility)]
    plan.rendered.notes += (("", note) for note in notes)
    return plan


def _notes(
    project: InstallRoot, options: InstallOptions, plan: InternalPlan, visibility: GitVisibility
) -> Iterator[Note]:
    sources = options.sources or ()
    if any(isinstance(source, GitSource) and source.url != source.public_url for source in sources):
        yield Note("credentials in a URL are not saved; give them to git's own helper")
    for text in project.disputed_pins:
        commit = project.lock.sources[text].commit[:7]
        message = f"both sides of a merge moved {text}; it stays at {commit} until you run `skillkit update`"
        yield Note(message, needs_action=True)
    if project.target != "project":
        return
    if plan.disk.private_paths and not is_in_repository(project.root):
        yield Note("this is no git repository yet; run `skillkit install` again after `git init`")
    elif plan.disk.lock:
        generated = plan.disk.private_paths & {*plan.disk.lock.files, *plan.disk.lock.documents}
        if still_tracked := sorted(visibility.tracked(generated)):
            yield Note(
                f"git still tracks {first_few(still_tracked)}; "
                "untrack what is generated with `git rm --cached`",
                needs_action=True,
            )


def _harnesses(project: InstallRoot, options: InstallOptions) -> list[str]:
    named = project.config.harnesses if options.harnesses is None else options.harnesses
    if named is not None:
        if not (harnesses := project.plugins.expand(named)):
            raise UsageError("no harness is chosen; name one, or `all`")
        return harnesses
    return default_harnesses(project)


def default_harnesses(project: InstallRoot) -> list[str]:
    """Those that are in use, or else all."""
    if project.target == "user":
        in_use = [p.name for p in project.plugins if (folder := p.user_folder()) and disk.is_dir(folder)]
        in_use = [name for name in in_use if name in project.plugins.all_names()]
    else:
        in_use = project.plugins.in_use(project.root)
    return list(project.lock.harnesses) or in_use or project.plugins.all_names()


def _settings_to_save(
    project: InstallRoot, options: InstallOptions, sources: Sequence[Source], harnesses: Sequence[str]
) -> dict[str, Any]:
    """The lists of skillkit.toml that differ from what is saved. The user's own spellings stay."""
    config, settings = project.config, {}
    spellings = {parse_source(text, project.root).text: text for text in config.sources or ()}
    texts = tuple(spellings.get(source.text, source.text) for source in sources)
    if texts != config.sources and (options.sources is not None or project.config_data is None):
        settings["sources"] = texts
    if config.harnesses is None or project.plugins.expand(config.harnesses) != harnesses:
        settings["harnesses"] = tuple(harnesses)
    if options.languages is not None and tuple(options.languages) != config.languages:
        settings["languages"] = tuple(options.languages)
    return settings
