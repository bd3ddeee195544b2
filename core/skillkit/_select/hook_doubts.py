"""Hooks and gates that are delivered as they were written, and that will hardly run as their author meant."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from skillkit._base.disk import disk
from skillkit._base.paths import SCRIPT_SUFFIXES
from skillkit._model.items import BaseItem, ManifestItem
from skillkit._model.manifest import Gate, Hook
from skillkit._model.plugin_hook import PluginHook
from skillkit._read.dialects.hook_names import HANDLER_KEYS, HANDLER_TYPES, events_of, meant

_RELATIVE_PATH = re.compile(r"(?:\./)?\.?\w[\w./ -]{0,200}")


class Doubt(NamedTuple):
    item: ManifestItem
    word: str
    """The value or the key that it is about, by which lint finds the line."""
    message: str


def hook_doubts(items: Iterable[BaseItem], project: Path | None) -> Iterator[Doubt]:
    """`project` is the folder that their commands will run in, if that is known."""
    for item in (item for item in items if isinstance(item, ManifestItem)):
        if isinstance(item.settings, PluginHook):
            yield from _unknown_names(item, item.settings)
        elif isinstance(item.settings, Hook | Gate):
            yield from _files_left_behind(item, item.settings, project)


def _unknown_names(item: ManifestItem, hook: PluginHook) -> Iterator[Doubt]:
    names = (
        ("event", hook.event, events_of(item.dialect)),
        ("type", hook.handler.get("type", "command"), HANDLER_TYPES),
    )
    for what, name, known in names:
        if name not in known:
            message = f"the {what} '{name}' is unknown, so the hook may never run"
            right = meant(name, known)
            yield Doubt(item, name, f"{message}; did you mean '{right}'?" if right else message)
    for key in hook.handler:
        if right := meant(key, HANDLER_KEYS):
            yield Doubt(item, key, f"the key '{key}' is unknown; did you mean '{right}'?")


def _files_left_behind(item: ManifestItem, table: Hook | Gate, project: Path | None) -> Iterator[Doubt]:
    """A doubt and no error, since a corpus may have a file of the name that each project is meant to have."""
    arguments = (word for word in table.command[1:] if word.endswith(SCRIPT_SUFFIXES))
    for word in filter(_RELATIVE_PATH.fullmatch, (*table.command[:1], *arguments)):
        path = item.path.parent / word
        if not disk.exists(path) or disk.is_dir(path) or (project and disk.exists(project / word)):
            continue
        remedy = "the project must have its own"
        if isinstance(table, Hook) and not table.script:
            remedy = f'use `script = "{word}"` to install it with the hook'
        message = f"`command` runs in the project, where the corpus's file {word} is not installed; {remedy}"
        yield Doubt(item, word, message)
