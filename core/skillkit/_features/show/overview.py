"""What a source holds, what it costs and what it would run."""

from collections.abc import Iterable
from dataclasses import dataclass

from skillkit._base.text import plural
from skillkit._features.show.licence import licence_of
from skillkit._model.corpus import Corpus
from skillkit._render.budget import tokens_of
from skillkit._select import profiles
from skillkit._select.picks import brought_along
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
    brings: list[str]
    """The other items that a pick of it takes too."""
    brought_tokens: int
    """What those add to every request."""

    @property
    def summary(self) -> str:
        """Its description, after what one should know before picking it."""
        labels = ["(unpublished)"] if self.unpublished else []
        if self.brings:
            labels.append(f"(brings {plural(len(self.brings), 'item')}, +{self.brought_tokens:,} tokens)")
        return " ".join([*labels, self.description])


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
    enabled = [item for item in corpus.items if item.is_enabled]
    tokens, along = {item.id: tokens_of(item) for item in enabled}, brought_along(corpus)
    items = {}
    for item in enabled:
        brings = [id for id in along[item.id] if id in tokens]
        items[item.id] = ItemRow(
            item.id,
            " ".join(item.description.split()),
            tokens[item.id],
            list(item.code_that_runs()),
            item.id in by_default,
            corpus.unpublished.get(item.id, ""),
            suspicious_text(item),
            brings,
            sum(tokens[id] or 0 for id in brings),
        )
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
