"""What a source would run by itself, which needs the user's consent."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from skillkit._disk.tree import digest
from skillkit._model.credentials import without_tokens
from skillkit._model.items import Attachment, BaseItem, Item, ManifestItem
from skillkit._model.kinds import KINDS
from skillkit._model.manifest import Hook
from skillkit._model.mcp import McpServer
from skillkit._model.plugin_hook import PluginHook
from skillkit._model.selection import SelectedItems

_PROSE = re.compile(
    r"(?i)\.(?:mdc?|txt|rst|png|jpe?g|gif|svg|webp|pdf)$|(?:^|/)(?:licen[cs]e|notice|(?:plugin|marketplace)\.json)$"
)


@dataclass(frozen=True)
class Runnable:
    item: BaseItem
    command: str
    scripts: tuple[Attachment, ...]
    """The files that the command may run, directly or not."""

    @property
    def fingerprint(self) -> str:
        files = (f"{file.path} {digest(file.data)}" for file in self.scripts)
        return digest("\n".join([self._what, self.command, *files]).encode(errors="replace"))

    @property
    def _what(self) -> str:
        settings = self.item.settings if isinstance(self.item, ManifestItem) else None
        when = f" on {settings.event}" if isinstance(settings, Hook | PluginHook) else ""
        return f"{KINDS[self.item.kind].label} {self.item.name}{when}"

    def __str__(self) -> str:
        settings = self.item.settings if isinstance(self.item, ManifestItem) else None
        command = without_tokens(settings).command_line() if isinstance(settings, McpServer) else self.command
        return f"{self._what}: {command}"


def runnables(source: str, selection: SelectedItems) -> Iterator[Runnable]:
    for item in selection.items:
        if item.source == source:
            yield from (
                Runnable(item, command, _scripts(item, command, selection))
                for command in item.code_that_runs()
            )


def _scripts(item: BaseItem, command: str, selection: SelectedItems) -> tuple[Attachment, ...]:
    """The item's own files, and those of each item whose folder they or the command name.

    Prose counts only if something names it, so that a better README asks for no new consent.
    """
    others = {
        f"{KINDS[other.kind].plural}/{other.name}": other for other in selection.items if other is not item
    }
    candidates = [*item.files, *item.support_files]
    scripts: dict[Attachment, None] = {}
    text = command
    while True:
        for folder in [folder for folder in others if folder in text]:
            candidates += _files_of(others.pop(folder), folder)
        new = [file for file in candidates if file not in scripts and _may_run(file, text)]
        if not new:
            return tuple(scripts)
        scripts |= dict.fromkeys(new)
        text = "\n".join([text, *(file.data.decode(errors="replace") for file in new)])


def _files_of(item: BaseItem, folder: str) -> Iterator[Attachment]:
    yield from (replace(file, path=f"{folder}/{file.path}") for file in item.files)
    if isinstance(item, Item):
        yield Attachment(f"{folder}/SKILL.md" if item.kind == "skill" else f"{folder}.md", item.body.encode())


def _may_run(file: Attachment, text: str) -> bool:
    is_named = file.path.rpartition("/")[2] in text
    return is_named or file.executable or file.data.startswith(b"#!") or not _PROSE.search(file.path)
