"""Applying `exclude` and `rename` of skillkit.toml, and saying when a selector matches nothing."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from skillkit._base.errors import Problem, suggestion
from skillkit._model.artifacts import Note
from skillkit._model.config import Config
from skillkit._model.corpus import Corpus
from skillkit._model.items import BaseItem
from skillkit._read.names import NAME
from skillkit_runtime.selectors import matching


def excluded_and_renamed(config: Config, corpus: Corpus) -> dict[str, BaseItem]:
    """By its id in the corpus: each item that is not excluded, under its new name."""
    excluded = {id for selector in config.exclude for id in _matching(selector, corpus)}
    new_names: dict[str, str] = {}
    for selector, name in config.rename.items():
        new_names = dict.fromkeys(_matching(selector, corpus), name) | new_names
    kept = {item.id: item for item in corpus.items if item.id not in excluded}
    return kept | {id: kept[id].renamed(name) for id, name in new_names.items() if id in kept}


def unmatched(config: Config, corpora: Sequence[Corpus], config_path: str) -> Iterator[Note]:
    """Selectors that select nothing. That is no error, as a source may drop what was excluded."""
    for selector in (*config.exclude, *config.rename):
        if not any(_matching(selector, corpus) for corpus in corpora):
            names = {item.name for corpus in corpora for item in corpus.items}
            hint = suggestion(bare_name(selector), names)
            yield Note(f"'{selector}' in {config_path} matches no item{hint}", needs_action=True)


def bad_names(config: Config, config_path: str) -> Iterator[Problem]:
    for name in config.rename.values():
        if not NAME.fullmatch(name):
            yield Problem(
                f"rename: '{name}' must be lowercase letters, digits and single hyphens", config_path
            )


def _matching(selector: str, corpus: Corpus) -> list[str]:
    return matching(selector, (item.id for item in corpus.items), [corpus.source, corpus.name])


def no_such_item(selector: str, corpora: Sequence[Corpus]) -> Problem:
    """With the nearest names."""
    ids = [item.id for corpus in corpora for item in corpus.items]
    where = ", ".join(corpus.source for corpus in corpora)
    return Problem(f"no item matches '{selector}'{nearest(selector, ids)}", where)


def nearest(selector: str, ids: Sequence[str]) -> str:
    """The end of a message about a selector that matches none of `ids`."""
    name = bare_name(selector).lower().strip("*? ")
    names = sorted({id.partition("/")[2] for id in ids})
    close = get_close_matches(name, names) or [other for other in names if name and name in other][:3]
    close = close or get_close_matches(name, names, cutoff=0)
    found = [id for other in close for id in dict.fromkeys(ids) if id.partition("/")[2] == other]
    return f"; the nearest: {', '.join(found)}" if found else ""


def bare_name(selector: str) -> str:
    """The NAME of `[SOURCE:][KIND/]NAME`."""
    return selector.rpartition(":")[2].rpartition("/")[2]
