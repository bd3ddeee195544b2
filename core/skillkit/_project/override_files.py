"""Items as files of the project's own corpus."""

import posixpath
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from skillkit._base.disk import disk
from skillkit._base.paths import LOCAL, OWN
from skillkit._disk.tree import Content
from skillkit._model.items import Attachment, Item, Rule
from skillkit._project.file_modes import umask_of
from skillkit._read.names import place_in_tree
from skillkit._render.links import Links


def own_path(item: Item) -> str:
    """A personal item's is in the personal layer."""
    corpus = LOCAL if item.source == LOCAL else OWN
    if isinstance(item, Rule) and item.is_living and (place := place_in_tree(item)):
        return f"{corpus}/rules/{place}"
    if item.kind == "skill":
        return f"{corpus}/skills/{item.name}/SKILL.md"
    return f"{corpus}/{item.kind}s/{item.name}.md"


def files_of(item: Item, text: str, is_personal: Callable[[Attachment], bool]) -> dict[str, Content]:
    """A skill's personal files go into the personal layer, even if the skill is the team's."""
    files = {own_path(item): Content("file", text.encode())}
    for file in item.files:
        owner = replace(item, source=LOCAL) if is_personal(file) else item
        files[f"{posixpath.dirname(own_path(owner))}/{file.path}"] = Content(
            "file", file.data, file.executable, umask_of(file.origin)
        )
    return files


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
