"""Naming what an item loses outside the harness that it was written for, whichever way it is delivered."""

from collections.abc import Iterator

from skillkit._model.artifacts import Note
from skillkit._model.items import Item
from skillkit._read.dialects.formats import SKILL_KEYS


def losses(item: Item, harness: str) -> Iterator[Note]:
    """The keys of an agent or a command are named by the part that writes its file."""
    if item.dialect != harness:
        yield from (Note(loss, item.id) for loss in item.lost_in_translation)
    yield from (Note(f"`{key}` has no equivalent", item.id) for key in _lost_keys(item, harness))


def _lost_keys(item: Item, harness: str) -> list[str]:
    if item.kind == "skill":  # all share its one file, so only the effect is lost
        foreign = [key for owner, keys in SKILL_KEYS.items() if owner != harness for key in keys]
        return [key for key in item.extra if key in foreign]
    if item.kind == "rule" and item.native_fields is not None and item.dialect != harness:
        return list(item.extra)
    return []
