"""Finding the plugins and the marketplaces in a source."""

import json
import os
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from skillkit._base.disk import disk
from skillkit._base.errors import Problem, Unreadable
from skillkit._formats.parsing import parse_json
from skillkit._model.corpus import RemotePlugin
from skillkit._read.dialects.extensions import with_common_variables
from skillkit._read.dialects.plugin_layouts import (
    AGENT_PLUGINS,
    DEFAULT_LAYOUT,
    LAYOUTS,
    ROOT_VARIABLES,
    PluginLayout,
    layout_of,
)
from skillkit._read.fixtures import is_test_data
from skillkit._read.folder import Folder
from skillkit._read.hidden import refuse_hidden
from skillkit._read.names import slug

_PART_KEYS = ("skills", "agents", "commands", "rules", "hooks", "mcpServers")
_MANIFEST_NAMES = {name.rpartition("/")[2] for layout in LAYOUTS for name in layout.manifests}


@dataclass
class PluginManifest:
    layout: PluginLayout
    path: Path
    fields: dict[str, Any]

    def listed(self, key: str) -> list[Any] | None:
        """What it gives for a part: paths, and perhaps tables in place of files. None if it does not say."""
        value = self.fields.get(key)
        if value is None:
            return None
        return value if isinstance(value, list) else [value]


@dataclass
class FoundPlugin:
    """A plugin with its manifests, one for each harness that it was made for."""

    name: str
    root: Path
    manifests: list[PluginManifest]
    marketplaces: dict[str, str] = field(default_factory=dict)
    is_in_a_skill: bool = False
    """No manifest of the source names it. It is published only if the skill that holds it is."""

    @property
    def description(self) -> str:
        return next((str(m.fields["description"]) for m in self.manifests if "description" in m.fields), "")

    def places(self, key: str, manifest: PluginManifest) -> list[Any]:
        """Where one manifest has a part: absolute paths, and tables that it holds itself."""
        defaults = [self.root / path for path in manifest.layout.defaults.get(key, ())]
        listed = manifest.listed(key)
        if listed is None:
            return defaults
        places = [_inside(self.root, value) if isinstance(value, str) else value for value in listed]
        # A list of skills from the usual folder is a choice among them. Other folders come beside it.
        is_extra = (
            key == "skills"
            and places
            and not any(
                isinstance(place, Path) and place.is_relative_to(self.root / "skills") for place in places
            )
        )
        if key in manifest.layout.adds_to_defaults or (is_extra and manifest.path.name == "plugin.json"):
            return defaults + [place for place in places if place not in defaults]
        return places


@dataclass
class FoundPlugins:
    local: list[FoundPlugin] = field(default_factory=list)
    remote: list[RemotePlugin] = field(default_factory=list)
    lists_everything: bool = False
    """A manifest in the source's root says what the source publishes."""


def find_plugins(
    folder: Folder, generated: Collection[str], offered_as: RemotePlugin | None = None
) -> FoundPlugins:
    """`offered_as` is the entry of another marketplace that led to this source."""
    finder = _Finder(folder, generated)
    found = FoundPlugins()
    if offered_as:
        plugin = finder.plugin_of_entry(offered_as.entry, folder.root, DEFAULT_LAYOUT, folder.root)
        plugin.marketplaces |= offered_as.marketplaces
        return FoundPlugins([plugin], lists_everything=True)
    for path, layout, marketplace in finder.marketplaces(folder.root):
        found.lists_everything = True
        finder.add_entries(found, path, layout, marketplace)
    if not any(plugin.root == folder.root for plugin in found.local) and (
        own := finder.plugin_at(folder.root)
    ):
        own.marketplaces |= finder.marketplaces_above(own)
        found.local.insert(0, own)
        found.lists_everything = True
    known = {plugin.root for plugin in found.local}
    for root in finder.other_roots():
        is_skill = disk.exists(root / "SKILL.md")  # Its hooks run wherever the skill is installed.
        if (
            root not in known
            and (is_skill or not found.lists_everything)
            and (other := finder.plugin_at(root))
        ):
            other.is_in_a_skill = found.lists_everything
            found.local.append(other)
    return found


def item_places(plugin: FoundPlugin, key: str, manifest: PluginManifest) -> Iterator[Path]:
    """The files and folders of one kind of item. Commands may also be a table, each with a `source`."""
    for place in plugin.places(key, manifest):
        if isinstance(place, Path):
            yield place
        elif isinstance(place, dict):
            sources = (value.get("source") for value in place.values() if isinstance(value, dict))
            yield from (_inside(plugin.root, source) for source in sources if isinstance(source, str))


class _Finder:
    def __init__(self, folder: Folder, generated: Collection[str]) -> None:
        self.folder = folder
        self.generated = generated

    def marketplaces(self, root: Path) -> Iterator[tuple[str, PluginLayout, dict[str, Any]]]:
        for layout in LAYOUTS:
            for path in layout.marketplaces:
                fields = self._read(root / path)
                if fields and isinstance(fields.get("plugins"), list):
                    yield path, layout, fields

    def add_entries(
        self, found: FoundPlugins, path: str, layout: PluginLayout, marketplace: dict[str, Any]
    ) -> None:
        file, offered_by = self.folder.root / path, {path: str(marketplace.get("name") or "")}
        for entry in marketplace["plugins"]:
            if not (isinstance(entry, dict) and isinstance(entry.get("name"), str)):
                self.folder.problems.append(
                    Problem("each of its `plugins` needs a `name`", self.folder.display_path(file))
                )
                continue
            root = _local_root(self.folder.root, marketplace, entry)
            if root is None:
                remote = RemotePlugin(
                    name=entry["name"],
                    source=_git_source(entry["source"]),
                    entry=entry,
                    marketplaces=offered_by,
                )
                if all(other.name != remote.name for other in found.remote):
                    found.remote.append(remote)
            elif not (self.folder.exists(root) and disk.is_dir(root)):
                self.folder.leave_out(root, "a marketplace lists it, but it is not in the source")
            elif same := next((p for p in found.local if (p.name, p.root) == (entry["name"], root)), None):
                same.marketplaces |= offered_by
            else:
                found.local.append(self.plugin_of_entry(entry, root, layout, file))
                found.local[-1].marketplaces |= offered_by

    def plugin_of_entry(
        self, entry: Mapping[str, Any], root: Path, layout: PluginLayout, file: Path
    ) -> FoundPlugin:
        """What an entry lists comes beside what the plugin's own manifest does, or in its place."""
        listing = PluginManifest(layout, file, dict(entry))
        manifests = list(self._manifests(root))
        is_definition = entry.get("strict") is False and any(key in entry for key in _PART_KEYS)
        if is_definition or not manifests:
            return FoundPlugin(entry["name"], root, [listing])
        first = manifests[0]
        for key in _PART_KEYS:
            if more := listing.listed(key):
                first.fields[key] = [*(first.listed(key) or ()), *more]
        return FoundPlugin(entry["name"], root, manifests)

    def plugin_at(self, root: Path) -> FoundPlugin | None:
        manifests = list(self._manifests(root))
        if not manifests:
            return None
        return FoundPlugin(str(manifests[0].fields.get("name") or slug(root.name)), root, manifests)

    def marketplaces_above(self, plugin: FoundPlugin) -> dict[str, str]:
        """For a source that is one plugin of a repository: the marketplaces there that offer it."""
        found = {}
        for parent in plugin.root.parents:
            if not parent.is_relative_to(self.folder.boundary):
                break
            for path, _, marketplace in self.marketplaces(parent):
                entries = (entry for entry in marketplace["plugins"] if isinstance(entry, dict))
                if any(_local_root(parent, marketplace, entry) == plugin.root for entry in entries):
                    found[path] = str(marketplace.get("name") or "")
        return found

    def other_roots(self) -> list[Path]:
        roots = set()
        for path in self.folder.all_files:
            if path.name in _MANIFEST_NAMES and not is_test_data(path.relative_to(self.folder.root)):
                names = (name for layout in LAYOUTS for name in layout.manifests if path.match(name))
                roots.add(path.parents[max(name.count("/") for name in names)])
        return sorted(roots)

    def _manifests(self, root: Path) -> Iterator[PluginManifest]:
        has_manifest = False
        for found_as in LAYOUTS:
            if found_as.is_extension and has_manifest:
                return
            for name in found_as.manifests:
                if name == "plugin.json" and not self._has_parts(root):
                    continue  # Other programs use that name too.
                if (fields := self._read(root / name)) is not None:
                    has_manifest = True
                    yield PluginManifest(layout_of(found_as, fields), root / name, fields)

    def _has_parts(self, root: Path) -> bool:
        if not self.folder.exists(root / "plugin.json"):
            return False
        layouts = (*LAYOUTS, AGENT_PLUGINS)
        places = {path for layout in layouts for paths in layout.defaults.values() for path in paths}
        text = disk.read(root / "plugin.json")
        return any(disk.exists(root / path) for path in places) or any(
            f'"{key}"'.encode() in text for key in _PART_KEYS
        )

    def _read(self, path: Path) -> dict[str, Any] | None:
        if self.folder.exists(path) and str(path) not in self.generated:
            with self.folder.reporting(path):
                fields = read_json(self.folder, path)
                if isinstance(fields, dict):
                    return fields
                raise Unreadable("must hold a JSON object")
        return None


def read_json(folder: Folder, path: Path) -> Any:
    data = parse_json(folder.read_text(path))
    refuse_hidden(json.dumps(data, ensure_ascii=False))
    return with_common_variables(data)


def _inside(root: Path, path: str) -> Path:
    for variable in ROOT_VARIABLES:
        path = path.removeprefix(f"${{{variable}}}/")
    return Path(os.path.normpath(root / path.strip().replace("\\", "/").replace("\0", "")))


def _local_root(base: Path, marketplace: Mapping[str, Any], entry: Mapping[str, Any]) -> Path | None:
    """The folder of an entry, or None if it lies elsewhere."""
    source = entry.get("source", ".")
    if isinstance(source, dict) and source.get("source", "local") == "local":
        source = source.get("path", ".")
    if not isinstance(source, str) or "://" in source or source.startswith("git@"):
        return None
    metadata = marketplace.get("metadata")
    prefix = metadata.get("pluginRoot") if isinstance(metadata, dict) else None
    if isinstance(prefix, str) and disk.is_dir(below := _inside(_inside(base, prefix), source)):
        return below
    return _inside(base, source)


def _git_source(source: Any) -> str:
    """A remote entry as a source, or an empty string if it is no git repository."""
    if not isinstance(source, dict):
        return source if isinstance(source, str) else ""
    url = str(source.get("url") or source.get("repo") or "")
    if not url or source.get("source") not in ("github", "url", "git", "git-subdir"):
        return ""
    if ":" not in url:
        url = f"https://github.com/{url.removesuffix('.git')}.git"
    subfolder = str(source.get("path") or "").removeprefix("./").strip("/")
    ref = source.get("sha") or source.get("ref")
    return url + (f"//{subfolder}" if subfolder else "") + (f"#{ref}" if ref else "")
