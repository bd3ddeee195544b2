"""Items of one source that share a name: equal ones merge, and different ones get a prefix."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

from skillkit._base.errors import Problem
from skillkit._model.artifacts import Note
from skillkit._model.items import Item, Rule
from skillkit._read.discover import KIND_FOLDERS, Candidate
from skillkit._read.folder import Folder
from skillkit._read.items import slug


@dataclass
class Resolved:
    items: dict[str, Item] = field(default_factory=dict)
    ids: dict[Candidate, str] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)


def settle(folder: Folder, read: dict[Candidate, Item]) -> Resolved:
    variants: dict[str, list[tuple[Item, list[Candidate]]]] = defaultdict(list)
    by_body: dict[tuple[str, str], list[tuple[Item, list[Candidate]]]] = defaultdict(list)
    for candidate, item in read.items():
        alike = by_body[item.id, item.body]
        if not (twin := next((v for v in alike if essence(v[0]) == essence(item)), None)):
            alike.append(twin := (item, []))
            variants[item.id].append(twin)
        twin[1].append(candidate)

    settled = Resolved()
    for versions in sorted(variants.values(), key=len):
        prefixes = _prefixes(folder, [candidates[0] for _, candidates in versions]) if versions[1:] else [""]
        for (item, candidates), prefix in zip(versions, prefixes, strict=True):
            if prefix:
                renamed = replace(item, name=slug(f"{prefix}-{item.name}", "." * (item.kind == "rule")))
                message = "renamed, since different items in one source share the name"
                settled.notes.append(Note(message, f"{item.id} as {renamed.name}"))
                item = renamed
            if (other := settled.items.setdefault(item.id, item)) is not item:
                message = f"is the {item.kind} '{item.name}', and so is {folder.show(other.path)}; rename one"
                folder.problems.append(Problem(message, folder.show(item.path)))
                continue
            settled.ids |= dict.fromkeys(candidates, item.id)
    return settled


def essence(item: Item) -> Item:
    """What is left when the place is set aside, and a description that not every dialect can hold."""
    bare = replace(item, path=Path(), source="")
    is_listed = item.kind in ("skill", "agent") or (isinstance(item, Rule) and item.on_request)
    return bare if is_listed else replace(bare, description="")


def _prefixes(folder: Folder, namesakes: list[Candidate]) -> list[str]:
    """For each, its plugin's name, or else the first folder that the namesakes do not all share."""
    plugins = Counter(candidate.plugin for candidate in namesakes)
    folders = [candidate.path.relative_to(folder.root).parts[:-1] for candidate in namesakes]
    common = set.intersection(*map(set, folders)) | {"skills", *KIND_FOLDERS}
    return [
        c.plugin if c.plugin and plugins[c.plugin] == 1 else next((n for n in names if n not in common), "")
        for c, names in zip(namesakes, folders, strict=True)
    ]
