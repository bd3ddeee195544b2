"""Reading one person's additions to a project: `.skillkit/local/` and `skillkit.local.toml`."""

from dataclasses import replace

from skillkit._base.disk import disk
from skillkit._base.paths import LOCAL, LOCAL_CONFIG
from skillkit._model.artifacts import LEFT_OUT, Note
from skillkit._model.config import LocalConfig
from skillkit._model.selection import SelectedItems
from skillkit._project.install_root import InstallRoot, read_settings
from skillkit._project.loading import Loaded, load, load_saved
from skillkit._project.source_reader import LoadOptions
from skillkit._project.sources import saved_sources
from skillkit._select.options import SelectOptions
from skillkit._sources import own

_CALLED_BY_NAME = ("skill", "command")


def has_personal_files(project: InstallRoot) -> bool:
    return project.target == "project" and any(disk.exists(project.root / p) for p in (LOCAL, LOCAL_CONFIG))


def load_personal(project: InstallRoot, team: SelectedItems, options: LoadOptions) -> Loaded | None:
    """The personal items that can stand beside the team's. None if the project has no personal files."""
    if not (has_personal_files(project) or options.personal_overlay):
        return None
    view = personal_view(project)
    layers = [own.personal_layer(project.root), options.personal_overlay]
    # No teammate shares this output, so any installed plugin may read for it.
    options = replace(options, update_readers=True)
    beside_team = SelectOptions(
        team_variables=project.config.variables, team_ids={item.id for item in team.items}
    )
    loaded = load(
        view, view.config, saved_sources(view), options, own_layers=layers, select_options=beside_team
    )
    loaded.selection = _beside(loaded.selection, team)
    return loaded


def load_selection(project: InstallRoot, options: LoadOptions) -> SelectedItems:
    """All that is saved: the team's items and the personal ones."""
    team = load_saved(project, options).selection
    return with_personal(team, load_personal(project, team, options))


def personal_view(project: InstallRoot) -> InstallRoot:
    """The project with the personal sources and choices in place of the team's."""
    path = project.root / LOCAL_CONFIG
    local = read_settings(disk.read(path), LocalConfig, LOCAL_CONFIG) if disk.exists(path) else LocalConfig()
    config = replace(
        project.config,
        sources=local.sources,
        profiles=local.profiles,
        exclude=local.exclude,
        picks=local.picks,
        on_demand=(),  # The library is the team's.
        rename=local.rename,
        variables=local.variables,
        user_layer=local.user_layer and not project.config.user_layer,
    )
    return replace(project, config=config, config_path=LOCAL_CONFIG)


def with_personal(team: SelectedItems, personal: Loaded | None) -> SelectedItems:
    if not personal:
        return team
    mine = personal.selection
    return SelectedItems(
        items=(*team.items, *mine.items),
        reasons={**{id: f"personal, {reason}" for id, reason in mine.reasons.items()}, **team.reasons},
        notes=(*team.notes, *mine.notes),
        original_ids={**mine.original_ids, **team.original_ids},
        ids_by_file={**mine.ids_by_file, **team.ids_by_file},
        references={**mine.references, **team.references},
        sources=(*team.sources, *mine.sources),
        on_demand=team.on_demand,
        personal_ids=frozenset(item.id for item in mine.items),
    )


def _beside(personal: SelectedItems, team: SelectedItems) -> SelectedItems:
    """To replace one of the team's items would change the team's files."""
    taken = {item.id for item in team.items}
    taken |= {f"{kind}/{i.name}" for i in team.items if i.kind in _CALLED_BY_NAME for kind in _CALLED_BY_NAME}
    message = f"{LEFT_OUT}: the team has an item of this name; rename yours"
    notes = [Note(message, item.id, needs_action=True) for item in personal.items if item.id in taken]
    items = tuple(item for item in personal.items if item.id not in taken)
    return replace(personal, items=items, notes=(*personal.notes, *notes))
