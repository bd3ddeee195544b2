"""Applying `on_demand` of skillkit.toml: which of the selected skills are kept out of the listing."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from skillkit._base.errors import suggestion
from skillkit._model.artifacts import Note
from skillkit._model.config import Config
from skillkit._model.corpus import Corpus
from skillkit._model.selection import SelectedItems
from skillkit._select.selectors import bare_name, excluded_and_renamed
from skillkit_runtime.selectors import matching

SEARCH_SKILL = "search-skill-library"
"""The one skill that is listed in their place."""


def with_on_demand(
    selection: SelectedItems, config: Config, names: Mapping[Corpus, Sequence[str]], config_path: str
) -> SelectedItems:
    """`names` has, for every corpus, the ways in which a selector may write it."""
    if not config.on_demand:
        return selection
    ids: set[str] = set()
    used: set[str] = set()
    for corpus, its_names in names.items():
        # The project's own version of a skill stays on demand, but another source's namesake does not.
        others = {other.source for other in selection.sources} - {corpus.source}
        foreign = {skill.id for skill in selection.skills if skill.source in others}
        skills = [item.id for item in corpus.items if item.kind == "skill"]
        renamed = excluded_and_renamed(config, corpus)
        for selector in config.on_demand:
            found = matching(selector, skills, its_names)
            used.update([selector] if found else [])
            ids |= {renamed[id].id for id in found if id in renamed} - foreign

    # A skill that its author has hidden is only for the user to call.
    ids &= {skill.id for skill in selection.skills if not skill.hidden and skill.name != SEARCH_SKILL}
    preloaded = {
        selection.references.get(name, f"skill/{name}") for agent in selection.agents for name in agent.skills
    }
    notes = [Note("stays listed, since an agent preloads it", id) for id in sorted(ids & preloaded)]
    notes += (
        _unmatched(selector, selection, config_path) for selector in config.on_demand if selector not in used
    )
    return replace(selection, on_demand=frozenset(ids - preloaded), notes=(*selection.notes, *notes))


def _unmatched(selector: str, selection: SelectedItems, config_path: str) -> Note:
    name = bare_name(selector)
    hint = suggestion(name, {skill.name for skill in selection.skills} - {name})
    return Note(f"on_demand: '{selector}' in {config_path} matches no skill{hint}", needs_action=True)
