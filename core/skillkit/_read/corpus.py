"""Reading a whole source. What cannot be read is gathered, so that it is all reported at once."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from skillkit._base.disk import disk
from skillkit._base.paths import MANIFEST, OWN, RELEASE_SETTINGS
from skillkit._model.corpus import Corpus, OwnPlugin, RemotePlugin
from skillkit._model.items import BaseItem, Item, ManifestItem, SourcePlugin
from skillkit._model.kinds import KINDS
from skillkit._model.manifest import Manifest, Profile
from skillkit._read.catalog import CATALOG, read_catalog
from skillkit._read.dialects import Readers
from skillkit._read.discover import Candidate, plugin_folders
from skillkit._read.duplicates import Resolved, resolve_duplicates
from skillkit._read.folder import Folder
from skillkit._read.frontmatter import Page
from skillkit._read.left_out import report_unused_files
from skillkit._read.manifest import read_manifest, tables
from skillkit._read.markdown_items import MarkdownReader, is_internal
from skillkit._read.names import profile_item_ids, slug
from skillkit._read.plugin_parts import read_parts, report_undeliverable_parts
from skillkit._read.plugins import FoundPlugin, FoundPlugins
from skillkit._read.published import Survey, survey, why_passed_over
from skillkit._read.support import SupportFiles, read_attachment, support_path
from skillkit._read.tree_parts import with_tree_parts

_INTERNAL = "its author marks it as internal"


def read_corpus(
    folder: Folder,
    name: str,
    readers: Readers,
    *,
    keep: Collection[str] = (),
    with_unpublished: bool = False,
    offered_as: RemotePlugin | None = None,
    found: Survey | None = None,
    pages: dict[Path, Page] | None = None,
) -> Corpus:
    """`name` is what the source is called unless its corpus.toml says otherwise.

    `keep` are the ids of items to read even if they are not published. `with_unpublished` reads the others
    too, for the user to pick from. A caller that looks at the files too gives its survey as `found`, and
    gets each file as it was parsed in `pages`.
    """
    manifest, manifest_path = _manifest(folder)
    corpus_name = slug(manifest.name or name) or "corpus"
    found = found or survey(folder, readers, offered_as)
    plugins = _with_implied_plugins(folder, found.plugins, corpus_name)
    reader = MarkdownReader(folder, [*found.published, *found.unpublished], root_name=name)
    reader.pages = pages
    by_candidate: dict[Candidate, BaseItem] = {}
    for candidate, item in reader.read(found.published).items():
        if is_internal(item):
            found.unpublished[candidate] = _INTERNAL
        else:
            by_candidate[candidate] = item
    for plugin in plugins:
        if plugin.manifests:
            report_undeliverable_parts(folder, plugin)
        for part in read_parts(folder, plugin, found.generated):
            candidate = Candidate(part.kind, part.path, part.name, plugin.name)
            by_candidate[candidate] = part
            found.publishers[candidate] = [plugin]
    kept = _read_unpublished(reader, found) if keep or with_unpublished else {}
    kept = {candidate: item for candidate, item in kept.items() if with_unpublished or item.id in keep}
    for candidate, reason in found.unpublished.items():
        if candidate not in kept:
            folder.leave_out(candidate.path.parent if candidate.kind == "skill" else candidate.path, reason)

    by_candidate = _with_plugins_and_support(folder, corpus_name, by_candidate | kept, plugins, found)
    by_candidate = with_tree_parts(folder, corpus_name, found.trees, by_candidate)
    resolved = resolve_duplicates(folder, by_candidate)
    own_tables = {item.id: item for item in _manifest_items(folder, manifest, manifest_path, corpus_name)}
    catalog = _catalog(folder)
    profiles = _plugin_profiles(folder, found, resolved) | catalog | manifest.profiles
    markdown = sorted(
        (item for item in resolved.items.values() if isinstance(item, Item)), key=lambda item: item.id
    )
    parts = [
        item for item in resolved.items.values() if not isinstance(item, Item) and item.id not in own_tables
    ]
    report_unused_files(folder, found.generated)

    # A catalog's profiles name only skills, and most of corpus.toml's name no server or check.
    unpublished = {resolved.ids[c]: found.unpublished[c] for c in kept if c in resolved.ids}
    kept_ids = unpublished.keys() & keep
    always = {*own_tables, *(item.id for item in parts), *kept_ids}
    if catalog:
        always |= {item.id for item in markdown if item.kind != "skill"}
    return Corpus(
        name=corpus_name,
        source=folder.label,
        root=folder.root,
        repository=folder.boundary,
        manifest=replace(
            manifest, profiles=profiles, default_profiles=_default_profiles(folder, manifest, found)
        ),
        items=(*markdown, *own_tables.values(), *parts),
        ids_by_file={c.path: id for c, id in resolved.ids.items() if not KINDS[c.kind].settings},
        namesakes=reader.namesakes(),
        always=frozenset(always - {id for profile in profiles.values() for id in profile_item_ids(profile)}),
        readers=frozenset(candidate.reader for candidate in resolved.ids if candidate.reader),
        plugins=tuple(
            {item.plugin.name: item.plugin for item in by_candidate.values() if item.plugin}.values()
        ),
        own_plugin=_own_plugin(folder, found.plugins),
        remote_plugins=tuple(found.plugins.remote),
        references=_references(found, by_candidate, resolved),
        kept=frozenset(kept_ids),
        unpublished={id: reason for id, reason in unpublished.items() if id not in kept_ids},
        is_packed=bool(
            folder.packs
            or (manifest.name and manifest.version)
            or disk.exists(folder.root / RELEASE_SETTINGS)
        ),
        why_empty="" if by_candidate or own_tables else why_passed_over(folder, found.generated),
        left_out=tuple(dict.fromkeys(folder.left_out)),
        problems=tuple(dict.fromkeys(folder.problems)),
        unreadable=reader.unreadable,
        notes=tuple(resolved.notes),
    )


def _with_implied_plugins(folder: Folder, found: FoundPlugins, corpus_name: str) -> list[FoundPlugin]:
    """A manifest is optional, so the source itself and each folder in `plugins` may be a plugin too."""
    if found.lists_everything and not disk.exists(folder.root / MANIFEST):
        return found.local
    declared = {plugin.root for plugin in found.local}
    implied = {folder.root: corpus_name} | {root: root.name for root in plugin_folders(folder)}
    return found.local + [
        FoundPlugin(name, root, []) for root, name in implied.items() if root not in declared
    ]


def _own_plugin(folder: Folder, found: FoundPlugins) -> OwnPlugin | None:
    """The one plugin in the source's root, or else the only one that its marketplace offers."""
    plugins = [plugin for plugin in found.local if plugin.root == folder.root]
    if not (plugins or found.remote or disk.exists(folder.root / MANIFEST)):
        plugins = [plugin for plugin in found.local if plugin.marketplaces]
    if len(plugins) != 1 or not plugins[0].manifests:
        return None
    (plugin,) = plugins
    fields = {key: value for each in reversed(plugin.manifests) for key, value in each.fields.items()}
    return OwnPlugin(slug(plugin.name), plugin.root, folder.display_path(plugin.manifests[0].path), fields)


def _read_unpublished(reader: MarkdownReader, found: Survey) -> dict[Candidate, BaseItem]:
    """Under the ids that they would have beside the published items. One that cannot be read is skipped."""
    if not found.unpublished:
        return {}
    folder = reader.folder
    problems = list(folder.problems)
    everything = resolve_duplicates(folder, dict(reader.read([*found.published, *found.unpublished])))
    folder.problems[:] = problems
    published = {id for candidate, id in everything.ids.items() if candidate not in found.unpublished}
    return {c: everything.items[id] for c, id in everything.ids.items() if id not in published}


def _with_plugins_and_support(
    folder: Folder,
    corpus_name: str,
    read: dict[Candidate, BaseItem],
    plugins: list[FoundPlugin],
    found: Survey,
) -> dict[Candidate, BaseItem]:
    markdown = {c: item for c, item in read.items() if isinstance(item, Item)}
    item_files = [c.path for c in markdown]
    item_files += (file.origin for item in markdown.values() for file in item.files if file.origin)
    support = SupportFiles(folder, corpus_name, item_files, found.generated)
    by_root = {plugin.root: _source_plugin(plugin, folder, corpus_name) for plugin in plugins}

    @cache
    def plugin_around(path: Path) -> SourcePlugin | None:
        return by_root.get(path) or (None if path == path.parent else plugin_around(path.parent))

    # The links of a project's own items lead to the project's files, which need no copy.
    with_links = folder.label != "." and not folder.is_own
    result = {}
    for candidate, item in read.items():
        if publishers := found.publishers.get(candidate):
            item = replace(item, plugin=_source_plugin(publishers[0], folder, corpus_name))
        elif plugin := plugin_around(candidate.path.parent):
            item = replace(item, plugin=plugin)
        result[candidate] = support.added_to(item, with_links=with_links)
    return result


def _source_plugin(plugin: FoundPlugin, folder: Folder, corpus_name: str) -> SourcePlugin:
    marketplaces = {path: name for path, name in plugin.marketplaces.items() if name}
    destination = support_path(folder, corpus_name, plugin.root)
    return SourcePlugin(name=plugin.name, root=plugin.root, folder=destination, marketplaces=marketplaces)


def _manifest(folder: Folder) -> tuple[Manifest, Path]:
    for path in (folder.root / MANIFEST, folder.root / OWN / MANIFEST):
        if (disk.exists(path) or disk.is_link(path)) and folder.check_inside(path):
            with folder.reporting(path):
                manifest, problems = read_manifest(folder.read_text(path), folder.display_path(path))
                folder.problems += problems
                return Manifest() if problems else manifest, path
    return Manifest(), folder.root / MANIFEST


def _manifest_items(
    folder: Folder, manifest: Manifest, path: Path, corpus_name: str
) -> Iterator[ManifestItem]:
    """An item whose script cannot be read is left out."""
    for kind, name, settings in tables(manifest, corpus_name):
        item = ManifestItem(kind=kind.name, name=name, path=path, source=folder.label, settings=settings)
        script = path.parent / settings.script_path()
        if not (settings.enabled and settings.script_path()):
            yield item
        elif folder.check_inside(script):
            with folder.reporting(script):
                yield replace(item, files=(read_attachment(folder, script, script.name),))


def _catalog(folder: Folder) -> dict[str, Profile]:
    inner = [Path(entry) for entry in folder.entries(folder.root) if disk.is_dir(entry)]
    for parent in (folder.root, *inner, *(dot / "ai" for dot in inner if dot.name.startswith("."))):
        path = parent / CATALOG
        if disk.exists(folder.real(path)) and folder.check_inside(path):
            with folder.reporting(path):
                return read_catalog(folder.read_text(path))
    return {}


def _plugin_profiles(folder: Folder, found: Survey, resolved: Resolved) -> dict[str, Profile]:
    """Each plugin of a collection is a profile, under its own name and under its folder's."""
    members: dict[str, dict[str, Any]] = defaultdict(dict)
    in_plugin_folders = set(plugin_folders(folder))
    for candidate, id in resolved.ids.items():
        publishers = found.publishers.get(candidate, ())
        names = {
            p.name for p in publishers if p.marketplaces or (p.root != folder.root and not p.is_in_a_skill)
        }
        if in_plugin_folders:
            names |= {parent.name for parent in in_plugin_folders.intersection(candidate.path.parents)}
        for name in sorted(names):
            key = KINDS[candidate.kind].plural
            members[name][key] = (*members[name].get(key, ()), resolved.items[id].name)
    descriptions = {plugin.name: plugin.description for plugin in found.plugins.local}
    remote = {p.name: Profile(str(p.entry.get("description", ""))) for p in found.plugins.remote}
    return remote | {name: Profile(descriptions.get(name, ""), **names) for name, names in members.items()}


def _default_profiles(folder: Folder, manifest: Manifest, found: Survey) -> tuple[str, ...] | None:
    """If its entries all share its root, a source stays whole beside other sources' profiles."""
    entries = [plugin for plugin in found.plugins.local if plugin.marketplaces]
    if manifest == Manifest() and entries and all(plugin.root == folder.root for plugin in entries):
        publishing = {plugin.name for plugins in found.publishers.values() for plugin in plugins}
        return tuple(plugin.name for plugin in entries if plugin.name in publishing)
    return manifest.default_profiles


def _references(found: Survey, read: Mapping[Candidate, BaseItem], resolved: Resolved) -> dict[str, str]:
    """In a plugin, an item is `PLUGIN:NAME`, and a server's tool `mcp__plugin_PLUGIN_SERVER__TOOL`."""
    references: dict[str, str] = {}
    # A skill hides a command of its name.
    for candidate in sorted(resolved.ids, key=lambda candidate: candidate.kind != "skill"):
        owners = {plugin.name for plugin in found.publishers.get(candidate, ())}
        if candidate.plugin:
            owners.add(candidate.plugin)
        if not owners:
            continue
        item, id = read[candidate], resolved.ids[candidate]
        names = {item.name, candidate.name}
        if item.kind == "command" and "commands" in candidate.path.parts:
            names.add(candidate.path.with_suffix("").as_posix().rpartition("/commands/")[2].replace("/", ":"))
        for owner in sorted(owners):
            if item.kind == "mcp":
                references.setdefault(f"mcp__plugin_{owner}_{item.name}", id)
            elif item.kind in ("skill", "agent", "command"):
                for name in sorted(names):
                    references.setdefault(f"{owner}:{name}", id)
    return references
