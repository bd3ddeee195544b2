"""A plugin's hooks and MCP servers as items, and the parts of it that have no counterpart."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from skillkit._base.disk import disk
from skillkit._base.text import map_text
from skillkit._model.items import ManifestItem
from skillkit._model.mcp import McpServer
from skillkit._model.plugin_hook import PluginHook
from skillkit._model.settings import Settings
from skillkit._read.dialects.extensions import context_files
from skillkit._read.dialects.hooks import read_hooks
from skillkit._read.dialects.mcp import read_servers, with_variant
from skillkit._read.dialects.plugin_layouts import DEFAULT_LAYOUT, NO_COUNTERPART, OPTION_VARIABLE
from skillkit._read.folder import Folder
from skillkit._read.names import HookNames, server_name, slug
from skillkit._read.plugins import FoundPlugin, PluginManifest, read_json

_OPTION = re.compile(r"\$\{user_config\.(\w+)\}")


def read_parts(folder: Folder, plugin: FoundPlugin, generated: Collection[str]) -> list[ManifestItem]:
    reader = _Reader(folder, plugin, generated)
    return [*reader.hooks(), *reader.servers()]


def report_undeliverable_parts(folder: Folder, plugin: FoundPlugin) -> None:
    for label, (key, *paths) in NO_COUNTERPART.items():
        places = [plugin.root / path for path in paths if folder.exists(plugin.root / path)]
        for place in (
            places or [manifest.path for manifest in plugin.manifests if manifest.fields.get(key)][:1]
        ):
            folder.leave_out(place, f"skillkit cannot deliver a plugin's {label}")
    for manifest in plugin.manifests:
        if manifest.layout.is_extension and manifest.fields.get("contextFileName"):
            for name in context_files(manifest.layout.dialect, manifest.fields):
                if not folder.exists(plugin.root / name) or disk.is_dir(plugin.root / name):
                    folder.leave_out(
                        manifest.path, f"its `contextFileName` '{name}' is no file of the source"
                    )
        commands = (place for place in manifest.listed("commands") or () if isinstance(place, dict))
        if any(
            "source" not in value for table in commands for value in table.values() if isinstance(value, dict)
        ):
            folder.leave_out(manifest.path, "skillkit cannot deliver a command that has no file")


class _Reader:
    def __init__(self, folder: Folder, plugin: FoundPlugin, generated: Collection[str]) -> None:
        self.folder = folder
        self.plugin = plugin
        self.generated = generated
        self.manifests = plugin.manifests or [PluginManifest(DEFAULT_LAYOUT, plugin.root, {})]

    def hooks(self) -> Iterator[ManifestItem]:
        """The first manifest's hooks serve every harness that has none of its own in the plugin."""
        by_dialect = self._hooks_by_dialect()
        portable = (dialect for dialect, hooks in by_dialect.items() if any(h.is_portable for _, h in hooks))
        shared = next(portable, "")
        names = HookNames(self.plugin.name[:30])
        for dialect, hooks in by_dialect.items():
            for path, hook in hooks:
                if dialect == shared:
                    name = names.next(hook.event)
                    hook = replace(hook, replaced_in=tuple(sorted(by_dialect.keys() - {shared})))
                else:
                    name = names.next(hook.event, dialect)
                    hook = replace(hook, is_portable=False)
                yield self._item("hook", name, path, dialect, hook)

    def _hooks_by_dialect(self) -> dict[str, list[tuple[Path, PluginHook]]]:
        """A harness whose hooks are just those of an earlier one has none of its own."""
        found: dict[str, list[tuple[Path, PluginHook]]] = {}
        for manifest in self.manifests:
            for path, data in self._documents("hooks", manifest):
                with self.folder.reporting(path):
                    data = map_text(data, lambda text: _OPTION.sub(self._option, text))
                    leave_out = partial(self.folder.leave_out, path)
                    for dialect, hook in list(read_hooks(data, manifest.layout.dialect, leave_out)):
                        if all(hook != other for _, other in found.setdefault(dialect, [])):
                            found[dialect].append((path, hook))
        distinct: dict[str, list[tuple[Path, PluginHook]]] = {}
        for dialect, hooks in found.items():
            if all([h for _, h in hooks] != [h for _, h in earlier] for earlier in distinct.values()):
                distinct[dialect] = hooks
        return distinct

    def servers(self) -> Iterator[ManifestItem]:
        """The first manifest's server of a name serves every harness that has none of its own."""
        found: dict[str, tuple[Path, str, McpServer]] = {}
        for manifest in self.manifests:
            dialect = manifest.layout.dialect
            for path, name, server in self._servers_of(manifest):
                first_path, first_dialect, first = found.setdefault(name, (path, dialect, server))
                if dialect != first_dialect:
                    found[name] = first_path, first_dialect, with_variant(first, dialect, server)
        return (self._item("mcp", name, *entry) for name, entry in found.items())

    def _servers_of(self, manifest: PluginManifest) -> Iterator[tuple[Path, str, McpServer]]:
        layout = manifest.layout
        for path, data in self._documents("mcpServers", manifest):
            if path == self.folder.root / ".mcp.json" and self.folder.label == ".":
                self.folder.leave_out(path, "the project's own servers stay where they are")
                continue
            with self.folder.reporting(path):
                for name, server in read_servers(
                    map_text(data, lambda text: _OPTION.sub(self._option, text)),
                    layout.dialect,
                    runs_in_root=layout.runs_in_root,
                    in_plugin=True,
                    leave_out=partial(self.folder.leave_out, path),
                ):
                    yield path, server_name(name, default=slug(self.plugin.name)), server

    def _documents(self, key: str, manifest: PluginManifest) -> Iterator[tuple[Path, Any]]:
        defaults = [self.plugin.root / path for path in manifest.layout.defaults.get(key, ())]
        for place in self.plugin.places(key, manifest):
            if not isinstance(place, Path):
                yield manifest.path, place
            elif not self.folder.exists(place):
                if place not in defaults:
                    self.folder.leave_out(place, "a manifest lists it, but it is not in the source")
            elif place.suffix.lower() in (".mcpb", ".dxt"):
                self.folder.leave_out(place, "skillkit cannot deliver a server that is packed as a bundle")
            elif str(place) not in self.generated:
                data = None
                with self.folder.reporting(place):
                    data = read_json(self.folder, place)
                if data is not None:
                    yield place, data

    def _item(self, kind: str, name: str, path: Path, dialect: str, settings: Settings) -> ManifestItem:
        variables = re.findall(OPTION_VARIABLE.format(r"\w+"), settings.command_line())
        return ManifestItem(
            kind=kind,
            name=name,
            path=path,
            source=self.folder.label,
            dialect=dialect,
            settings=settings,
            remarks=tuple(
                f"the plugin's option is taken from ${variable}" for variable in dict.fromkeys(variables)
            ),
        )

    def _option(self, reference: re.Match[str]) -> str:
        """Nobody is there to ask for a plugin's option, so it comes from the environment."""
        options = self.manifests[0].fields.get("userConfig")
        option = options.get(reference[1]) if isinstance(options, dict) else None
        default = option.get("default") if isinstance(option, dict) else None
        variable = OPTION_VARIABLE.format(reference[1].upper())
        return f"${{{variable}}}" if default is None else f"${{{variable}:-{default}}}"
