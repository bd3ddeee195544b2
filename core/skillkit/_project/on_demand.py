"""What `--on-demand` and `--listed` change in `on_demand` of skillkit.toml.

A selector names its source as `[picks]` does, without the ref. Like picks, it follows the source to another
ref or spelling, and goes when the source does.
"""

import glob
from collections.abc import Mapping, Sequence

from skillkit._base.errors import NOTHING_WRITTEN, Problem, UsageError
from skillkit._model.corpus import Corpus
from skillkit._project.install_root import InstallRoot
from skillkit._project.sources import picks_key, saved_sources
from skillkit._select.picks import picked_by
from skillkit._sources.fetch import place_of
from skillkit._sources.spec import Source
from skillkit_runtime.selectors import matching

_EVERY_SKILL = "skill/*"
Selectors = tuple[str, ...]
Corpora = Mapping[Source, Corpus]


def carried_over(project: InstallRoot, sources: Sequence[Source]) -> Selectors:
    """The saved selectors, as they are for these sources."""
    kept = []
    for selector in project.config.on_demand:
        earlier = [source for source in saved_sources(project) if _is_about(selector, source)]
        if not earlier or any(_is_about(selector, source) for source in sources):
            kept.append(selector)
        else:
            same = (source for source in sources if place_of(source) == place_of(earlier[0]))
            kept += (_in_source(source, selector) for source in same)
    return tuple(kept)


def added(saved: Selectors, corpora: Corpora | None, only: Sequence[str] | None) -> Selectors:
    """Without `corpora` it is about every skill, the project's own too."""
    if corpora is None:
        return (_EVERY_SKILL,)
    new: list[str] = []
    for source, corpus in corpora.items():
        for selector in only or [_EVERY_SKILL]:
            ids = _skills(selector, corpus)
            if ids or (corpus.remote_plugins and not only):
                new += (
                    _in_source(source, text) for text in ([selector] if glob.has_magic(selector) else ids)
                )
    if not new:
        where = ", ".join(source.text for source in corpora)
        raise UsageError(
            Problem("--on-demand is for skills, and none is chosen", where), remedy=NOTHING_WRITTEN
        )
    return tuple(dict.fromkeys([*saved, *new]))


def removed(
    saved: Selectors, corpora: Corpora | None, only: Sequence[str] | None, config_path: str
) -> Selectors:
    """A selector that means other skills too cannot be taken back in part."""
    if corpora is None:
        return ()
    kept = list(saved)
    for source, corpus in corpora.items():
        to_list = {id for selector in only or [_EVERY_SKILL] for id in _skills(selector, corpus)}
        skills = [item.id for item in corpus.items if item.kind == "skill"]
        for selector in list(kept):
            ids = set(matching(selector, skills, [source.text, corpus.name, picks_key(source)]))
            if ids.isdisjoint(to_list) and (only or not _is_about(selector, source)):
                continue
            is_for_any_source = ":" not in selector and glob.has_magic(selector)
            if is_for_any_source or (only and not ids <= to_list):
                message = f"on_demand: '{selector}' means other skills too; narrow it there"
                raise UsageError(Problem(message, config_path), remedy=NOTHING_WRITTEN)
            kept.remove(selector)
    return tuple(kept)


def _skills(selector: str, corpus: Corpus) -> list[str]:
    return [id for id in picked_by(selector, corpus) if id.startswith("skill/")]


def _is_about(selector: str, source: Source) -> bool:
    name = selector.rpartition(":")[0].strip().lower()
    return name in (source.text.lower(), source.name.lower(), picks_key(source).lower())


def _in_source(source: Source, selector: str) -> str:
    return f"{picks_key(source)}:{selector.rpartition(':')[2]}"
