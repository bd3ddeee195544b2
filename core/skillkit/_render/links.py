"""Relative links, pointed at where each item and each file that it needs is delivered."""

import os
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from skillkit._base.paths import OWN
from skillkit._model.items import Item, Skill
from skillkit._read.links import RelativeLink, markdown_texts, relative_links

_IN_OWN_CORPUS = re.compile(rf"/{re.escape(OWN)}/(skill|rule|agent|command)s/([^/]+?)(?:\.md|(/.+))$")


class _Resolved(NamedTuple):
    link: RelativeLink
    item: Item | None
    destination: str


class Links:
    """Finds and rewrites the links among `items`. `plain_path` says where an item's plain copy will lie.

    `other_file` says where a link's target will lie if that is part of no item, or returns None.
    """

    def __init__(
        self,
        items: Iterable[Item],
        ids_by_file: Mapping[Path, str],
        plain_path: Callable[[Item], str],
        other_file: Callable[[Item, str], str | None] = lambda item, path: None,
    ) -> None:
        self._plain_path = plain_path
        self._other_file = other_file
        by_id = self._by_id = {item.id: item for item in items}
        self._files = {str(path): by_id[id] for path, id in ids_by_file.items() if id in by_id}
        self._folders = {os.path.dirname(p): item for p, item in self._files.items() if item.kind == "skill"}
        self._found: dict[tuple[Path, str], list[_Resolved]] = {}

    def rewrite(
        self, item: Item, text: str, relative: Callable[[str], str], origin: Path | None = None
    ) -> str:
        """`relative` spells a destination as the file that will hold `text` sees it.

        `origin` is the file that `text` is from, if that is not the item's own.
        """
        links = self._links(item, text, origin or item.path)
        if not links:
            return text
        spellings = {
            destination: relative(destination) for destination in {found.destination for found in links}
        }
        pieces, at = [], 0
        for link, target, destination in links:
            path = spellings[destination]
            if (target is item and isinstance(item, Skill)) or path == posixpath.normpath(link.target):
                continue
            pieces += [text[at : link.start], quote(path, safe="/${}") if link.form == "plain" else path]
            at = link.end
        return "".join(pieces) + text[at:]

    def targets(self, item: Item) -> Iterator[Item]:
        texts = markdown_texts(item)
        return (found.item for path, text in texts for found in self._links(item, text, path) if found.item)

    def _links(self, item: Item, text: str, origin: Path) -> list[_Resolved]:
        """Every harness asks about the same text, so it is searched once."""
        if (origin, text) not in self._found:
            folder = os.path.dirname(origin)
            links = list(relative_links(text))
            distinct = {link.target: link for link in links}.values()
            found = {link.target: self._resolve(item, link.path_from(folder)) for link in distinct}
            self._found[origin, text] = [_Resolved(link, *to) for link in links if (to := found[link.target])]
        return self._found[origin, text]

    def _resolve(self, item: Item, path: str) -> tuple[Item | None, str] | None:
        if other := self._files.get(path):
            return other, self._plain_path(other)
        # An override links to its neighbours as if they all lay in the project's corpus.
        own = _IN_OWN_CORPUS.search(path.replace(os.sep, "/"))
        if own and (other := self._by_id.get(f"{own[1]}/{own[2]}")):
            plain_path = self._plain_path(other)
            return other, posixpath.dirname(plain_path) + own[3] if own[3] else plain_path
        folder = path
        while folder not in self._folders and folder != os.path.dirname(folder):
            folder = os.path.dirname(folder)
        if skill := self._folders.get(folder):
            return skill, posixpath.dirname(self._plain_path(skill)) + path[len(folder) :].replace(
                os.sep, "/"
            )
        destination = self._other_file(item, path)
        return None if destination is None else (None, destination)
