"""Relative links between items, pointed at where each item lands."""

import os
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from skillkit._base.paths import OWN
from skillkit._model.items import Item, Skill

_LINK = re.compile(
    r"^[ \t>]*(?P<fence>`{3,}|~{3,})[^`\n]*\n.*?(?:^[ \t>]*(?P=fence)|\Z)"  # code is left as it is
    r"|(?P<ticks>`{1,3})[^`\n]+(?P=ticks)"
    r"|(?:\]\( *|^ {0,3}\[[^\]\n]{1,200}\]: *)(?:<(?P<wrapped>[^<>#\n]+)|(?P<plain>[^\s()#<]+))",
    re.MULTILINE | re.DOTALL,
)
_LONGEST_PATH = 4096
_OPENING = re.compile(r"\][(:] *(?!https?:|#)")
_IN_OWN_CORPUS = re.compile(rf"/{re.escape(OWN)}/(skill|rule|agent|command)s/([^/]+?)(?:\.md|(/.+))$")


class _Link(NamedTuple):
    start: int
    end: int
    is_wrapped: bool
    target: str
    item: Item
    destination: str


class Links:
    """Finds and rewrites the links among `items`. `plain_path` says where an item's plain copy will lie."""

    def __init__(
        self, items: Iterable[Item], ids_by_file: Mapping[Path, str], plain_path: Callable[[Item], str]
    ) -> None:
        self._plain_path = plain_path
        by_id = self._by_id = {item.id: item for item in items}
        self._files = {str(path): by_id[id] for path, id in ids_by_file.items() if id in by_id}
        self._folders = {os.path.dirname(p): item for p, item in self._files.items() if item.kind == "skill"}
        self._found: dict[tuple[Path, str], list[_Link]] = {}

    def rewrite(self, item: Item, text: str, relative: Callable[[str], str]) -> str:
        """`relative` spells a destination as the file that will hold `text` sees it."""
        links = self._links(item, text)
        spellings = {
            destination: relative(destination) for destination in {link.destination for link in links}
        }
        pieces, at = [], 0
        for link in links:
            if link.item is item and isinstance(item, Skill):
                continue
            if (path := spellings[link.destination]) != link.target:
                pieces += [text[at : link.start], path if link.is_wrapped else quote(path, safe="/${}")]
                at = link.end
        return "".join(pieces) + text[at:]

    def targets(self, item: Item) -> Iterator[Item]:
        return (link.item for link in self._links(item, item.body))

    def _links(self, item: Item, text: str) -> list[_Link]:
        """Every harness asks about the same text, so it is searched once."""
        if (item.path, text) not in self._found:
            self._found[item.path, text] = list(self._search(os.path.dirname(item.path), text))
        return self._found[item.path, text]

    def _search(self, folder: str, text: str) -> Iterator[_Link]:
        # Telling links from code is slow, so it is not done past the last that might be one.
        last = max((opening.start() for opening in _OPENING.finditer(text)), default=-1)
        resolve = cache(partial(self._resolve, folder))
        for match in _LINK.finditer(text) if last >= 0 else ():
            if match.start() > last:
                return
            form = "wrapped" if match["wrapped"] else "plain"
            if (spelt := match[form]) and (found := resolve(spelt)):
                yield _Link(*match.span(form), form == "wrapped", posixpath.normpath(unquote(spelt)), *found)

    def _resolve(self, origin: str, spelt: str) -> tuple[Item, str] | None:
        if ":" in spelt or spelt.startswith("/") or len(spelt) > _LONGEST_PATH:
            return None
        path = os.path.normpath(os.path.join(origin, unquote(spelt)))
        if other := self._files.get(path):
            return other, self._plain_path(other)
        # An override links to its neighbours as if they all lay in the project's corpus.
        own = _IN_OWN_CORPUS.search(path.replace(os.sep, "/"))
        if own and (other := self._by_id.get(f"{own[1]}/{own[2]}")):
            plain_path = self._plain_path(other)
            return other, posixpath.dirname(plain_path) + own[3] if own[3] else plain_path
        folder = path
        while folder not in self._folders:
            folder, name = os.path.split(folder)
            if not name:
                return None
        skill = self._folders[folder]
        return skill, posixpath.dirname(self._plain_path(skill)) + path[len(folder) :].replace(os.sep, "/")
