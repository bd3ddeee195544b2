"""Reading a whole source. What cannot be read is gathered, so that it is all reported at once."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from skillkit._base.errors import Unreadable
from skillkit._base.paths import LOCK, MANIFEST, OWN, PACK_LOCK
from skillkit._base.text import decode_text
from skillkit._formats.parsing import parse_json
from skillkit._model.corpus import Corpus
from skillkit._model.items import KINDS, Attachment, Item, Skill
from skillkit._model.manifest import Manifest, Profile
from skillkit._read import frontmatter, items, limits
from skillkit._read.catalog import CATALOG, read_catalog
from skillkit._read.discover import Candidate, Discoverer, discover
from skillkit._read.duplicates import Resolved, settle
from skillkit._read.folder import Folder
from skillkit._read.hidden import refuse_hidden
from skillkit._read.manifest import read_manifest

_NEVER_IMPLICIT = re.compile(rb"^\s*allow_implicit_invocation:\s*false\b", re.MULTILINE)


def read_corpus(folder: Folder, name: str, native: Discoverer) -> Corpus:
    """`name` is what the source is called unless its corpus.toml says otherwise."""
    manifest = _manifest(folder)
    found = discover(folder, native)
    generated = generated_files(folder)
    candidates = [
        replace(c, name=name) if c.path.parent == folder.root and c.kind == "skill" else c
        for c in found
        if not generated or folder.real(c.path) not in generated
    ]
    settled = settle(folder, read_items(folder, candidates))
    catalog = _catalog(folder)
    profiles = _plugin_profiles(settled) | catalog | manifest.profiles
    named = {f"{k}/{n}" for p in profiles.values() for k in KINDS for n in getattr(p, f"{k}s")}
    unnamed = (item for item in settled.items.values() if item.kind != "skill" and item.id not in named)
    scripts = _scripts(folder, manifest)
    return Corpus(
        name=items.slug(manifest.name or name) or "corpus",
        source=folder.label,
        root=folder.root,
        manifest=replace(manifest, profiles=profiles),
        items=tuple(sorted(settled.items.values(), key=lambda item: item.id)),
        aliases={candidate.path: id for candidate, id in settled.ids.items()},
        scripts=scripts,
        always=frozenset(item.id for item in unnamed if catalog),
        problems=tuple(dict.fromkeys(folder.problems)),
        notes=tuple(settled.notes),
        consulted=folder.consulted(),
    )


def read_items(folder: Folder, candidates: list[Candidate]) -> dict[Candidate, Item]:
    """One real file behind several links is one item, under the name of the first."""
    by_file: dict[str, Item | None] = {}
    read = {}
    for candidate in candidates:
        real = folder.real(candidate.path)
        if real not in by_file:
            by_file[real] = None
            with _reporting(folder, candidate.path):
                by_file[real] = _item(folder, candidate)
        if item := by_file[real]:
            read[candidate] = item
    return read


def generated_files(folder: Folder) -> set[str]:
    """What skillkit itself wrote, in a source that is also a project or holds a packed tree."""
    found: set[str] = set()
    for lock in (folder.root / LOCK, *(pack / PACK_LOCK for pack in folder.packs)):
        with suppress(Unreadable, ValueError, KeyError, TypeError):
            if folder.holds(lock):
                found |= {str(lock.parent / path) for path in parse_json(_text(folder, lock))["files"]}
    return found


def _item(folder: Folder, candidate: Candidate) -> Item | None:
    text = _text(folder, candidate.path)
    refuse_hidden(text)
    try:
        text = candidate.translate(text) if candidate.translate else text
    except ValueError as error:
        raise Unreadable(str(error)) from None
    item = items.build(candidate.kind, frontmatter.parse(text), candidate.name, candidate.path, folder.label)
    if not isinstance(item, Skill):
        return item
    problems = len(folder.problems)
    files = tuple(_attachments(folder, candidate.path))
    settings = (f.data for f in files if f.path.startswith("agents/") and f.path.endswith(".yaml"))
    hidden = item.hidden or any(map(_NEVER_IMPLICIT.search, settings))
    # A skill that lacks a file is not the skill that its author wrote.
    return replace(item, files=files, hidden=hidden) if len(folder.problems) == problems else None


def _attachments(folder: Folder, skill_file: Path) -> Iterator[Attachment]:
    base = skill_file.parent
    for path in list(folder.files(base)):  # too many are refused before any is read
        relative = "/".join(path.parts[len(base.parts) :])
        if relative.lower() != "skill.md" and not (base == folder.root and relative == MANIFEST):
            with _reporting(folder, path):
                yield _attachment(folder, path, relative)


def _attachment(folder: Folder, path: Path, name: str) -> Attachment:
    data, executable = folder.read(path)
    if not data.isascii() and b"\0" not in data:
        refuse_hidden(data.decode(errors="replace"))
    refuse_hidden(name)
    if re.search("[\ud800-\udfff]", name):
        raise Unreadable("has a name that is not UTF-8; rename it")
    return Attachment(name, data, executable)


def _manifest(folder: Folder) -> Manifest:
    for path in (folder.root / MANIFEST, folder.root / OWN / MANIFEST):
        if os.path.lexists(path) and folder.admits(path):
            with _reporting(folder, path):
                manifest, mistakes = read_manifest(_text(folder, path))
                folder.problems += (mistake.at(folder.show(path)) for mistake in mistakes)
                return Manifest() if mistakes else manifest
    return Manifest()


def _catalog(folder: Folder) -> dict[str, Profile]:
    inner = [Path(entry) for entry in folder.entries(folder.root) if os.path.isdir(entry)]
    for home in (folder.root, *inner, *(dot / "ai" for dot in inner if dot.name.startswith("."))):
        if os.path.exists(folder.real(path := home / CATALOG)) and folder.admits(path):
            with _reporting(folder, path):
                return read_catalog(_text(folder, path))
    return {}


def _plugin_profiles(settled: Resolved) -> dict[str, Profile]:
    members: dict[str, dict[str, tuple[str, ...]]] = {}
    for candidate, id in settled.ids.items():
        if candidate.plugin:
            names = members.setdefault(candidate.plugin, {})
            field = f"{candidate.kind}s"
            names[field] = (*names.get(field, ()), settled.items[id].name)
    return {plugin: replace(Profile(), **names) for plugin, names in members.items()}


def _scripts(folder: Folder, manifest: Manifest) -> dict[str, Attachment]:
    scripts = {}
    home = folder.root if (folder.root / MANIFEST).exists() else folder.root / OWN
    for hook in manifest.hooks:
        path = home / hook.script
        if hook.enabled and hook.script and folder.admits(path):
            with _reporting(folder, path):
                scripts[hook.id] = _attachment(folder, path, path.name)
    return scripts


def _text(folder: Folder, path: Path) -> str:
    return decode_text(folder.read(path, limits.ITEM_BYTES)[0])


@contextmanager
def _reporting(folder: Folder, path: Path) -> Iterator[None]:
    try:
        yield
    except Unreadable as error:
        folder.problems.append(error.at(folder.show(path)))
