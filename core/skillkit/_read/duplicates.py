"""Items of one source that share a name: equal ones merge, and different ones get a prefix."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from skillkit._base.errors import Problem
from skillkit._model.artifacts import RENAMED_DUPLICATE, Note, renamed_note
from skillkit._model.items import BaseItem, Item, Rule
from skillkit._model.kinds import KIND_FOLDERS
from skillkit._read.discover import Candidate
from skillkit._read.folder import Folder
from skillkit._read.names import item_name


@dataclass
class Resolved:
    """Items with unique ids, and the id that each file was read as."""

    items: dict[str, BaseItem] = field(default_factory=dict)
    ids: dict[Candidate, str] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)


@dataclass
class _Variant:
    item: BaseItem
    files: list[Candidate]


def resolve_duplicates(folder: Folder, read: Mapping[Candidate, BaseItem]) -> Resolved:
    resolved = Resolved()
    for variants in sorted(_variants_by_id(read).values(), key=len):
        prefixes = _prefixes(folder, [variant.files[0] for variant in variants])
        for variant, prefix in zip(variants, prefixes, strict=True):
            item = variant.item
            if prefix:
                item = item.renamed(item_name(item.kind, f"{prefix}-{item.name}"))
                resolved.notes.append(renamed_note(RENAMED_DUPLICATE, variant.item.id, item.name))
            if (other := resolved.items.setdefault(item.id, item)) is not item:
                other_path = folder.display_path(other.path)
                message = f"is the {item.kind} '{item.name}', and so is {other_path}; rename one"
                folder.problems.append(Problem(message, folder.display_path(item.path)))
                continue
            resolved.ids |= dict.fromkeys(variant.files, item.id)
    return resolved


def _variants_by_id(read: Mapping[Candidate, BaseItem]) -> dict[str, list[_Variant]]:
    by_id: dict[str, list[_Variant]] = defaultdict(list)
    by_body: dict[tuple[str, str], list[_Variant]] = defaultdict(list)  # spares comparing each with each
    for candidate, item in read.items():
        similar = by_body[item.id, item.body if isinstance(item, Item) else ""]
        if equal := next((v for v in similar if comparable(v.item) == comparable(item)), None):
            equal.files.append(candidate)
        else:
            similar.append(_Variant(item, [candidate]))
            by_id[item.id].append(similar[-1])
    return by_id


def comparable(item: BaseItem) -> BaseItem:
    """The item for comparing: without its place, and without a description that the model never sees."""
    bare = replace(item, path=Path(), source="")
    is_listed = item.kind in ("skill", "agent") or (isinstance(item, Rule) and item.on_request)
    return bare if is_listed else replace(bare, description="")


def _prefixes(folder: Folder, duplicates: list[Candidate]) -> list[str]:
    """For each, its plugin's name, or else the first folder that they do not all share."""
    if len(duplicates) == 1:
        return [""]
    plugins = Counter(candidate.plugin for candidate in duplicates)
    folders = [candidate.path.parts[len(folder.root.parts) : -1] for candidate in duplicates]
    common = set.intersection(*map(set, folders)) | {"skills", *KIND_FOLDERS}
    prefixes = []
    for candidate, names in zip(duplicates, folders, strict=True):
        if candidate.plugin and plugins[candidate.plugin] == 1:
            prefixes.append(candidate.plugin)
        else:
            prefixes.append(next((name for name in names if name not in common), ""))
    return prefixes
