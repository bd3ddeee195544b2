"""Relative links between items, pointed at where each item lands."""

import os
import posixpath
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from urllib.parse import quote, unquote

from skillkit._corpus import Selection
from skillkit._items import Item, Skill
from skillkit._layout import OWN

_LINK = re.compile(
    r"^[ \t>]*(?P<fence>`{3,}|~{3,})[^`\n]*\n.*?(?:^[ \t>]*(?P=fence)|\Z)"  # code is left as it is
    r"|(?P<ticks>`{1,3})[^`\n]+(?P=ticks)"
    r"|(?P<lead>\]\( *|^ {0,3}\[[^\]\n]{1,200}\]: *)(?:<(?P<wrapped>[^<>#\n]+)|(?P<plain>[^\s()#<]+))",
    re.MULTILINE | re.DOTALL,
)
_IN_OWN_CORPUS = re.compile(rf"/{re.escape(OWN)}/(skill|rule|agent|command)s/([^/]+?)(?:\.md|(/.+))$")


class Links:
    """`home` gives the path of an item's one plain copy."""

    def __init__(self, selection: Selection, home: Callable[[Item], str]) -> None:
        self._home = home
        by_id = self._by_id = {item.id: item for item in selection.items}
        aliases = selection._aliases.items()
        self._files: Mapping[Path, Item] = {path: by_id[id] for path, id in aliases if id in by_id}
        self._folders = {path.parent: item for path, item in self._files.items() if isinstance(item, Skill)}

    def rewrite(self, item: Item, text: str, relative: Callable[[str], str]) -> str:
        """`relative` spells a landing place as the file that will hold `text` sees it."""

        def repoint(match: re.Match[str]) -> str:
            target = match["wrapped"] or match["plain"]
            if not (found := self._resolve(item, target)) or (found[0] is item and isinstance(item, Skill)):
                return match[0]
            path = relative(found[1])
            if posixpath.normpath(unquote(target)) == path:
                return match[0]
            return match["lead"] + (f"<{path}" if match["wrapped"] else quote(path, safe="/${}"))

        return _LINK.sub(repoint, text) if _may_link(text) else text

    def targets(self, item: Item) -> Iterator[Item]:
        for match in _LINK.finditer(item.body) if _may_link(item.body) else ():
            if found := self._resolve(item, match["wrapped"] or match["plain"]):
                yield found[0]

    def _resolve(self, item: Item, target: str | None) -> tuple[Item, str] | None:
        if not target or ":" in target or target.startswith("/"):
            return None
        path = Path(os.path.normpath(item.path.parent / unquote(target)))
        if other := self._files.get(path):
            return other, self._home(other)
        # An override links to its neighbours as if they all lay in the project's corpus.
        if (own := _IN_OWN_CORPUS.search(path.as_posix())) and (
            other := self._by_id.get(f"{own[1]}/{own[2]}")
        ):
            home = self._home(other)
            return other, posixpath.dirname(home) + own[3] if own[3] else home
        for folder in (path, *path.parents):
            if skill := self._folders.get(folder):
                inside = posixpath.join(
                    posixpath.dirname(self._home(skill)), path.relative_to(folder).as_posix()
                )
                return skill, posixpath.normpath(inside)
        return None


def _may_link(text: str) -> bool:
    return bool(re.search(r"\](?:\(|:) *(?!https?:|#)", text))
