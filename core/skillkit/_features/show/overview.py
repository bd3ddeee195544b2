"""What a source holds, what it costs and what it would run."""

from collections.abc import Iterable
from dataclasses import dataclass

from skillkit._features.show.licence import licence_of
from skillkit._model.corpus import Corpus
from skillkit._model.items import BaseItem
from skillkit._render.budget import tokens_of
from skillkit._select import profiles
from skillkit._select.suspicious import suspicious_text


@dataclass(frozen=True)
class ItemRow:
    id: str
    description: str
    tokens: int | None
    """What it adds to every request. None for a server, whose tools only the server knows."""
    runs: list[str]
    is_default: bool
    """A plain `install` of the source takes it."""
    unpublished: str
    """Why its author does not publish it, or nothing."""
    suspicious: list[str]
    """Its passages that tell the model to hide something or to send data away."""


@dataclass(frozen=True)
class ProfileRow:
    name: str
    description: str
    items: list[str]
    tokens: int
    is_remote: bool
    """It is a plugin in another repository, so its items are not known yet."""


@dataclass(frozen=True)
class Overview:
    source: str
    name: str
    description: str
    licence: str
    items: list[ItemRow]
    profiles: list[ProfileRow]


def overview_of(corpus: Corpus) -> Overview:
    by_default = profiles.choose(corpus, (), ())
    enabled = (item for item in corpus.items if item.is_enabled)
    items = {item.id: _item_row(item, corpus, item.id in by_default) for item in enabled}
    remote = {plugin.name for plugin in corpus.remote_plugins}
    rows = []
    for name, profile in corpus.manifest.profiles.items():
        ids = [id for id in profiles.choose(corpus, [name], ()) if id in items]
        rows.append(
            ProfileRow(name, profile.description, ids, total_tokens(items[id] for id in ids), name in remote)
        )
    return Overview(
        corpus.source,
        corpus.name,
        corpus.manifest.description,
        licence_of(corpus),
        list(items.values()),
        rows,
    )


def total_tokens(items: Iterable[ItemRow]) -> int:
    return sum(item.tokens or 0 for item in items)


def _item_row(item: BaseItem, corpus: Corpus, is_default: bool) -> ItemRow:
    return ItemRow(
        item.id,
        " ".join(item.description.split()),
        tokens_of(item),
        list(item.code_that_runs()),
        is_default,
        corpus.unpublished.get(item.id, ""),
        suspicious_text(item),
    )
