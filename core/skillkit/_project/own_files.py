"""Items as files of the project's own corpus."""

import posixpath
from collections.abc import Iterable, Mapping
from pathlib import Path

from skillkit._base.disk import disk
from skillkit._base.paths import OWN
from skillkit._disk.tree import Content
from skillkit._model.items import Item, Rule
from skillkit._read.items import place_in_tree
from skillkit._render.links import Links


def own_path(item: Item) -> str:
    if isinstance(item, Rule) and item.is_living and (place := place_in_tree(item)):
        return f"{OWN}/rules/{place}"
    if item.kind == "skill":
        return f"{OWN}/skills/{item.name}/SKILL.md"
    return f"{OWN}/{item.kind}s/{item.name}.md"


def files_of(item: Item, text: str) -> dict[str, Content]:
    path = own_path(item)
    others = {
        f"{posixpath.dirname(path)}/{f.path}": Content("file", f.data, f.executable) for f in item.files
    }
    return {path: Content("file", text.encode()), **others}


def links_into(items: Iterable[Item], places: Mapping[Path, str], root: Path) -> Links:
    """Rewrites links to `places`, where the items with those ids now lie, into links within the corpus.

    A link to any other file of the project at `root` goes on leading there.
    """

    def project_file(_item: Item, path: str) -> str | None:
        is_there = Path(path).is_relative_to(root) and disk.exists(path)
        return Path(path).relative_to(root).as_posix() if is_there else None

    return Links(items, places, own_path, project_file)


def relinked(links: Links, item: Item, text: str) -> str:
    return links.rewrite(item, text, lambda path: posixpath.relpath(path, posixpath.dirname(own_path(item))))
