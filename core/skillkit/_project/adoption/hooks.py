"""Moving the hooks in the harnesses' own settings into the project's corpus."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, count
from typing import Any

from skillkit._base.disk import disk
from skillkit._base.errors import Unreadable
from skillkit._base.paths import OWN
from skillkit._disk.tree import Content
from skillkit._model.artifacts import LEFT_IN_PLACE, Note
from skillkit._project.adoption.drafts import Drafts
from skillkit._read.dialects import settings
from skillkit._read.dialects.hooks import read_hooks
from skillkit._read.dialects.tool_tree import TreeHook
from skillkit._read.dialects.tree_hooks import HOOKS_FILE, SCRIPT_KEYS, as_adopted

_GROUP_KEYS = {"matcher", "hooks", "description"}


class AdoptedHooks:
    """One hooks file for each harness. Scripts stay where they are, since a hook still starts there."""

    def __init__(self, drafts: Drafts) -> None:
        self._drafts = drafts
        self._by_harness: dict[str, list[TreeHook]] = defaultdict(list)
        self.files: dict[str, Content] = {}
        self.origins: dict[str, list[str]] = {}
        self.notes: list[Note] = []
        for path, harness in hook_files(drafts).items():
            self._take(path, harness)
        for harness, hooks in self._by_harness.items():
            path = f"{self._free_folder(harness)}/{HOOKS_FILE}"
            self.files[path] = Content("file", as_adopted(map(self._without_repeats, hooks)).encode())
            self.origins[path] = list(
                dict.fromkeys(drafts.folder.display_path(entry.path) for entry in hooks)
            )

    def _take(self, path: str, harness: str) -> None:
        drafts = self._drafts
        # The second look leaves out the hooks that skillkit itself wrote.
        events = drafts.value(path, "hooks") and drafts.user_files().value(path, "hooks")
        if not (events and isinstance(events, dict)):
            return
        if drafts.is_ignored(path) or drafts.user_files().value(path, "disableAllHooks"):
            cause = "git ignores the file" if drafts.is_ignored(path) else "they are switched off"
            self.notes.append(Note(f"{LEFT_IN_PLACE}: its hooks, since {cause}", path))
            return
        for event, groups in events.items():
            taken = []
            for group in groups if isinstance(groups, list) else ():
                try:
                    self._by_harness[harness] += list(self._read(path, harness, event, group))
                    taken.append(group)
                except Unreadable as error:
                    self.notes.append(Note(f"{LEFT_IN_PLACE}: a hook that cannot be moved ({error})", path))
            if taken:
                present = drafts.value(path, "hooks", event)
                drafts.keep_only(path, ("hooks", event), [group for group in present if group not in taken])
        if not self._by_harness[harness]:
            del self._by_harness[harness]
        if path not in settings.HOOK_FILES and drafts.value(path, "hooks") == {}:
            drafts.remove(path)
        drafts.drop_if_empty(path, "hooks")

    def _read(self, path: str, harness: str, event: str, group: Any) -> Iterator[TreeHook]:
        if isinstance(group, dict) and "hooks" in group and (unknown := sorted(group.keys() - _GROUP_KEYS)):
            raise Unreadable(f"{event}: `{unknown[0]}` has no equivalent")
        for dialect, hook in read_hooks({"hooks": {event: [group]}}, harness):
            if dialect != harness:
                raise Unreadable(f"{event}: it is in another harness's format")
            hook = replace(hook, is_portable=harness == settings.PORTABLE_HOOKS)
            yield TreeHook(self._drafts.project.root / path, dialect, hook)

    def _without_repeats(self, entry: TreeHook) -> TreeHook:
        """Keep a portable hook from each harness whose own hook already runs the same command."""
        if not entry.hook.is_portable:
            return entry
        runs = command_signature(entry.hook.handler)
        having_it = [
            harness
            for harness, hooks in self._by_harness.items()
            if harness != entry.dialect
            and any(command_signature(other.hook.handler) == runs for other in hooks)
        ]
        return replace(entry, hook=replace(entry.hook, replaced_in=tuple(sorted(having_it))))

    def _free_folder(self, harness: str) -> str:
        first = f"{OWN}/hooks/{harness}"
        folders = chain([first], (f"{first}-{number}" for number in count(2)))
        return next(folder for folder in folders if not disk.exists(self._drafts.project.root / folder))


def hook_files(drafts: Drafts) -> dict[str, str]:
    """The harness of each file that may hold hooks."""
    files = dict(settings.HOOK_FILES)
    for base, harness in settings.HOOK_FOLDERS.items():
        files |= {path: harness for path in drafts.files_in(base) if path.endswith(".json")}
    return files


def command_signature(handler: dict[str, Any]) -> str:
    """What a hook runs, without the quotes and the folders, which differ from one harness to the next."""
    runs = next((handler[key] for key in (*SCRIPT_KEYS, "prompt", "url", "tool") if key in handler), handler)
    words = re.sub(r"[\"']", "", str(runs)).split()
    return " ".join(word.rpartition("/")[2] for word in words) + str(handler.get("args", ""))
