"""The hooks of another tool's tree, and the file in which a project's corpus keeps them once adopted.

That file is `.skillkit/hooks/NAME/hooks.json`. It has the shape of a plugin's hooks file, and a group of
hooks may also have `only`, the one harness that it is for, or `except`, the harnesses that it is not for.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from skillkit._base.disk import disk
from skillkit._base.errors import Unreadable
from skillkit._base.paths import OWN
from skillkit._formats.writing import json_text
from skillkit._read.dialects import BUILT_IN_READERS
from skillkit._read.dialects.hooks import read_hooks
from skillkit._read.dialects.tool_tree import ToolTree, TreeHook, listed, table
from skillkit._read.folder import Folder

HOOKS_FILE = "hooks.json"
SCRIPT_KEYS = ("command", "bash", "powershell", "commandWindows")


def add_hooks(
    tree: ToolTree, path: Path, event: str, groups: Any, *, only: str = "", but_not: Iterable[str] = ()
) -> None:
    """`groups` is what a hooks file has for `event`, in either of its shapes."""
    for dialect, hook in read_hooks({"hooks": {event: groups}}, only):
        if only == dialect:
            hook = replace(hook, is_portable=False)
        elif only and not hook.is_portable:
            raise Unreadable(f"`{event}` is not an event of {only}")
        elif only:  # It is in the common form, which the harness gets only as a portable hook.
            hook = replace(hook, replaced_in=tuple(sorted(BUILT_IN_READERS.keys() - {only})))
        elif hook.is_portable:
            hook = replace(hook, replaced_in=tuple(sorted(but_not)))
        tree.hooks.append(TreeHook(path, dialect, hook))


def read_adopted(source: Folder) -> Iterator[ToolTree]:
    hooks = (source.root if source.is_own else source.root / OWN) / "hooks"
    if not (disk.is_dir(hooks) and source.exists(hooks)):
        return
    for entry in source.entries(hooks):
        base = hooks / entry.name
        if disk.is_dir(base) and source.exists(path := base / HOOKS_FILE):
            tree = ToolTree(source, "skillkit", base.name, base, [base], copied_kinds=(), is_package=True)
            with source.reporting(path):
                _read_groups(tree, path)
            yield tree


def _read_groups(tree: ToolTree, path: Path) -> None:
    for event, groups in table(tree.read_json(path).get("hooks"), "`hooks`").items():
        for entry in listed(groups, f"`{event}`"):
            group = dict(table(entry, f"each hook on `{event}`"))
            only = str(group.pop("only", ""))
            but_not = map(str, listed(group.pop("except", None), f"{event}: `except`"))
            add_hooks(tree, path, event, [group], only=only, but_not=but_not)


def as_adopted(hooks: Iterable[TreeHook]) -> str:
    """The text that `read_adopted` reads as these hooks."""
    events: dict[str, list[dict[str, Any]]] = {}
    for entry in hooks:
        hook = entry.hook
        group: dict[str, Any] = {"matcher": hook.matcher} if hook.matcher else {}
        if not hook.is_portable:
            group["only"] = entry.dialect
        elif hook.replaced_in:
            group["except"] = hook.replaced_in
        events.setdefault(hook.event, []).append(group | {"hooks": [hook.handler]})
    return json_text({"hooks": events})
