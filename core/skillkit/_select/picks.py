"""The items that a project picks from one source, and the items that those need."""

import glob
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from pathlib import Path

from skillkit._base.errors import Problem
from skillkit._base.paths import MANIFEST
from skillkit._base.text import plural
from skillkit._model.artifacts import BRINGS, COMES_ALONG, Note
from skillkit._model.config import Picks
from skillkit._model.corpus import Corpus
from skillkit._model.items import Agent, BaseItem, Item
from skillkit._read.links import markdown_texts, relative_links
from skillkit._read.names import item_name, profile_item_ids
from skillkit._select.references import needed_ids
from skillkit._select.selectors import nearest
from skillkit_runtime.selectors import matching

_PICKED = "picked"
NEEDED_BY = "needed by "
_REFERENCE = re.compile(r"mcp__plugin_[\w-]+?(?=__)|[\w-]{1,100}+(?::[\w-]++)++")


def picked_by(selector: str, corpus: Corpus) -> list[str]:
    """An unpublished item counts only if no published one matches, or `skill/*` would bring test data."""
    ids = [item.id for item in corpus.items]
    published = [id for id in ids if id not in corpus.unpublished]
    names = [corpus.source, corpus.name]
    return matching(selector, published, names) or matching(selector, ids, names)


def pick_reasons(corpus: Corpus, only: Sequence[str], excluded: Collection[str]) -> dict[str, str]:
    """The reason for each item, by id."""
    items = {item.id: item for item in corpus.items if item.id not in excluded}
    reasons = {id: _PICKED for selector in only for id in picked_by(selector, corpus) if id in items}
    along = _reached(list(reasons), items, lambda id: _needs_of(items[id], corpus))
    return reasons | {id: f"{NEEDED_BY}{needer}" for id, needer in along.items()}


def brought_along(corpus: Corpus) -> dict[str, list[str]]:
    """By the id of each item, the others that come with it when it is picked, the nearest first."""
    needs = {item.id: list(dict.fromkeys(_needs_of(item, corpus))) for item in corpus.items}
    return {id: list(_reached([id], needs, needs.__getitem__)) for id in needs}


def _reached(
    picked: Sequence[str], available: Collection[str], needs: Callable[[str], Iterable[str]]
) -> dict[str, str]:
    """Each other item that the picks lead to, with the first that needs it."""
    queue, seen, needers = list(picked), set(picked), {}
    for id in queue:
        for needed in needs(id):
            if needed in available and needed not in seen:
                needers[needed] = id
                seen.add(needed)
                queue.append(needed)
    return needers


def files_needed(corpus: Corpus, only: Sequence[str]) -> set[Path]:
    """The files that come with the picks, and those on which it depends which items the picks mean."""
    taken = pick_reasons(corpus, only, excluded=())
    items = [item for item in corpus.items if item.id in taken]
    needed = _origins(items)
    # An id that is asked for and not there may be one that a skill gets once its files are known.
    asked = {id for item in items for id in _needs_of(item, corpus)}
    asked |= {id for profile in corpus.manifest.profiles.values() for id in profile_item_ids(profile)}
    asked = (asked - {item.id for item in corpus.items}) | taken.keys()
    for skills in corpus.namesakes:
        ids, files = _possible_ids(skills, corpus), _origins(skills)
        is_picked = any(matching(selector, ids, [corpus.source, corpus.name]) for selector in only)
        # With no pick yet, the user is about to choose by name.
        if is_picked or not only or ids & asked or files & needed:
            needed |= files
    return needed


def _origins(items: Sequence[BaseItem]) -> set[Path]:
    # A plugin's items share one tuple of its files.
    lists = {id(files): files for item in items for files in (item.files, item.support_files)}
    return {file.origin for files in lists.values() for file in files if file.origin}


def _possible_ids(skills: Sequence[Item], corpus: Corpus) -> set[str]:
    """Skills of one name merge if their files are equal. If not, a folder or a plugin gives each a prefix."""
    prefixes = {name for skill in skills for name in skill.path.parent.parts[len(corpus.root.parts) :]}
    prefixes |= {p.name for p in corpus.plugins if any(s.path.is_relative_to(p.root) for s in skills)}
    name = skills[0].name
    return {skills[0].id, *(f"skill/{item_name('skill', f'{prefix}-{name}')}" for prefix in prefixes)}


def _needs_of(item: BaseItem, corpus: Corpus) -> Iterator[str]:
    """The ids that an item preloads, links to, or calls by a plugin's name. Not all need exist."""
    if isinstance(item, Agent):
        yield from needed_ids(item, corpus)
    for origin, text in markdown_texts(item):
        yield from (corpus.references[name] for name in _REFERENCE.findall(text) if name in corpus.references)
        for link in relative_links(text):
            target = Path(link.path_from(str(origin.parent)))
            owners = (target, *(folder / "SKILL.md" for folder in (target, *target.parents)))
            yield from [corpus.ids_by_file[path] for path in owners if path in corpus.ids_by_file][:1]


def notes(corpus: Corpus, only: Sequence[str], reasons: dict[str, str], config_path: str) -> Iterator[Note]:
    for selector in only:
        if not (ids := picked_by(selector, corpus)):
            hint = nearest(selector, [item.id for item in corpus.items])
            message = f"the pick '{selector}' in {config_path} matches no item of {corpus.name}{hint}"
            yield Note(message, needs_action=True)
        elif not glob.has_magic(selector) and reasons.keys().isdisjoint(ids):
            yield Note(f"the pick '{selector}' is left out, since `exclude` matches it", needs_action=True)
    for item in (item for item in corpus.items if item.id in reasons):
        if reasons[item.id].startswith(NEEDED_BY):
            yield Note(f"{COMES_ALONG}, as it is {reasons[item.id]}", item.id)
        if item.support_files:
            yield Note(
                f"{BRINGS} {plural(len(item.support_files), 'file')} from elsewhere in its source", item.id
            )
        for needed in dict.fromkeys(_needs_of(item, corpus)):
            if needed not in reasons and any(other.id == needed for other in corpus.items):
                yield Note(f"needs {needed}, which is excluded", item.id, needs_action=True)


def blocks_install(problem: Problem, corpus: Corpus, picks: Picks) -> bool:
    """A broken item that nobody has picked is no reason to refuse the others."""
    if picks.only is None or picks.profiles or problem.path.endswith(MANIFEST):
        return True
    if id := corpus.unreadable.get(problem):
        return any(matching(selector, [id], [corpus.source, corpus.name]) for selector in picks.only)
    return not all(picked_by(selector, corpus) for selector in picks.only)
