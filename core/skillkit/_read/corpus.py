"""Reading a whole source. What cannot be read is gathered, so that it is all reported at once."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from skillkit._base.disk import disk
from skillkit._base.errors import Unreadable
from skillkit._base.paths import LOCK, MANIFEST, OWN, PACK_LOCK
from skillkit._formats.parsing import parse_json
from skillkit._model.corpus import Corpus
from skillkit._model.items import Attachment, Item, ManifestItem, Skill
from skillkit._model.kinds import KINDS
from skillkit._model.manifest import Manifest, Profile
from skillkit._read import frontmatter, items
from skillkit._read.catalog import CATALOG, read_catalog
from skillkit._read.dialects import Readers, dialect_of
from skillkit._read.discover import Candidate, discover
from skillkit._read.duplicates import Resolved, resolve_duplicates
from skillkit._read.folder import Folder
from skillkit._read.hidden import refuse_hidden
from skillkit._read.manifest import read_manifest, tables

_NEVER_IMPLICIT = re.compile(rb"^\s*allow_implicit_invocation:\s*false\b", re.MULTILINE)


def read_corpus(folder: Folder, name: str, readers: Readers) -> Corpus:
    """`name` is what the source is called unless its corpus.toml says otherwise."""
    manifest, manifest_path = _manifest(folder)
    found = discover(folder, readers)
    generated = generated_files(folder)
    candidates = [
        replace(c, name=name) if c.path.parent == folder.root and c.kind == "skill" else c
        for c in found
        if not generated or folder.real(c.path) not in generated
    ]
    resolved = resolve_duplicates(folder, read_items(folder, candidates))
    markdown_items = sorted(resolved.items.values(), key=lambda item: item.id)
    catalog = _catalog(folder)
    profiles = _plugin_profiles(resolved) | catalog | manifest.profiles
    manifest_items = list(_manifest_items(folder, manifest, manifest_path))

    # A catalog's profiles name only skills, and most of corpus.toml's name no server or check.
    optional = {id for profile in profiles.values() for id in items.members(profile)}
    always = {item.id for item in manifest_items}
    if catalog:
        always |= {item.id for item in markdown_items if item.kind != "skill"}
    return Corpus(
        name=items.slug(manifest.name or name) or "corpus",
        source=folder.label,
        root=folder.root,
        manifest=replace(manifest, profiles=profiles),
        items=(*markdown_items, *manifest_items),
        ids_by_file={candidate.path: id for candidate, id in resolved.ids.items()},
        always=frozenset(always - optional),
        readers=frozenset(candidate.reader for candidate in resolved.ids if candidate.reader),
        problems=tuple(dict.fromkeys(folder.problems)),
        notes=tuple(resolved.notes),
    )


def read_items(folder: Folder, candidates: list[Candidate]) -> dict[Candidate, Item]:
    """One real file behind several links is one item, under the name of the first."""
    by_file: dict[str, Item | None] = {}
    read = {}
    for candidate in candidates:
        real = folder.real(candidate.path)
        if real not in by_file:
            by_file[real] = None
            with folder.reporting(candidate.path):
                by_file[real] = _markdown_item(folder, candidate)
        if item := by_file[real]:
            read[candidate] = item
    return read


def generated_files(folder: Folder) -> set[str]:
    """What skillkit itself wrote, in a source that is also a project or holds a packed tree."""
    found: set[str] = set()
    for lock in (folder.root / LOCK, *(pack / PACK_LOCK for pack in folder.packs)):
        with suppress(Unreadable, ValueError, KeyError, TypeError):
            if folder.holds(lock):
                found |= {str(lock.parent / path) for path in parse_json(folder.read_text(lock))["files"]}
    return found


def _markdown_item(folder: Folder, candidate: Candidate) -> Item | None:
    path = candidate.path
    text = folder.read_text(path)
    refuse_hidden(text)
    page = frontmatter.parse(candidate.to_markdown(text))
    dialect = candidate.reader or dialect_of(path.parts[len(folder.root.parts) :])
    item = items.build(candidate.kind, page, candidate.name, path=path, source=folder.label, dialect=dialect)
    if not isinstance(item, Skill):
        return item
    known_problems = len(folder.problems)
    files = tuple(_skill_files(folder, path.parent))
    if len(folder.problems) > known_problems:
        return None  # a skill that lacks a file is not the skill that its author wrote
    settings = (f.data for f in files if f.path.startswith("agents/") and f.path.endswith(".yaml"))
    return replace(item, files=files, hidden=item.hidden or any(map(_NEVER_IMPLICIT.search, settings)))


def _skill_files(folder: Folder, base: Path) -> Iterator[Attachment]:
    for path in list(folder.files(base)):  # too many are refused before any is read
        relative = "/".join(path.parts[len(base.parts) :])
        if relative.lower() != "skill.md" and not (base == folder.root and relative == MANIFEST):
            with folder.reporting(path):
                yield _attachment(folder, path, relative)


def _attachment(folder: Folder, path: Path, name: str) -> Attachment:
    data, executable = folder.read(path)
    if not data.isascii() and b"\0" not in data:
        refuse_hidden(data.decode(errors="replace"))
    refuse_hidden(name)
    if re.search("[\ud800-\udfff]", name):
        raise Unreadable("has a name that is not UTF-8; rename it")
    return Attachment(name, data, executable)


def _manifest(folder: Folder) -> tuple[Manifest, Path]:
    for path in (folder.root / MANIFEST, folder.root / OWN / MANIFEST):
        if (disk.exists(path) or disk.is_link(path)) and folder.admits(path):
            with folder.reporting(path):
                manifest, problems = read_manifest(folder.read_text(path), folder.show(path))
                folder.problems += problems
                return Manifest() if problems else manifest, path
    return Manifest(), folder.root / MANIFEST


def _manifest_items(folder: Folder, manifest: Manifest, path: Path) -> Iterator[ManifestItem]:
    """An item whose script cannot be read is left out."""
    for kind, name, settings in tables(manifest):
        item = ManifestItem(kind=kind.name, name=name, path=path, source=folder.label, settings=settings)
        script = path.parent / settings.script_path()
        if not (settings.enabled and settings.script_path()):
            yield item
        elif folder.admits(script):
            with folder.reporting(script):
                yield replace(item, files=(_attachment(folder, script, script.name),))


def _catalog(folder: Folder) -> dict[str, Profile]:
    inner = [Path(entry) for entry in folder.entries(folder.root) if disk.is_dir(entry)]
    for parent in (folder.root, *inner, *(dot / "ai" for dot in inner if dot.name.startswith("."))):
        path = parent / CATALOG
        if disk.exists(folder.real(path)) and folder.admits(path):
            with folder.reporting(path):
                return read_catalog(folder.read_text(path))
    return {}


def _plugin_profiles(resolved: Resolved) -> dict[str, Profile]:
    """Each plugin of a collection is a profile."""
    members: dict[str, dict[str, Any]] = defaultdict(dict)
    for candidate, id in resolved.ids.items():
        if candidate.plugin:
            names, key = members[candidate.plugin], KINDS[candidate.kind].plural
            names[key] = (*names.get(key, ()), resolved.items[id].name)
    return {plugin: Profile(**names) for plugin, names in members.items()}
