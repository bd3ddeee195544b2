"""What all the chosen harnesses share in one run, worked out once."""

import os
import posixpath
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Literal

from skillkit._base.disk import disk
from skillkit._base.paths import LOCAL, MANAGED, OWN, PLUGIN_DATA, SKILLS
from skillkit._disk.project_files import ProjectFiles
from skillkit._disk.tree import Tree
from skillkit._model.config import Config
from skillkit._model.harness import Package
from skillkit._model.items import Attachment, BaseItem, Item, Rule, Skill, SourcePlugin, StandingRule
from skillkit._model.permissions import Permission
from skillkit._model.selection import SelectedItems
from skillkit._plugins.registry import Plugin
from skillkit._read.names import slug
from skillkit._render import instructions
from skillkit._render.command_names import CommandNames
from skillkit._render.links import Links
from skillkit._render.living import LivingRules
from skillkit._render.on_demand import with_on_demand_hidden
from skillkit._render.permissions import selected_permissions
from skillkit._render.plain_files import PlainFiles
from skillkit._render.plugin_hooks import PluginHooks
from skillkit._render.plugin_references import with_names, with_plugin_references_resolved
from skillkit._render.server_fitting import Fitting
from skillkit_runtime.package import ROOT

Target = Literal["project", "user", "package"]
INDEX = "index.json"
PROJECT_INDEX = f"{MANAGED}/{INDEX}"
"""The runtime's index, outside a package."""


class RenderContext:
    def __init__(
        self,
        selection: SelectedItems,
        plugins: Sequence[Plugin],
        tree: Tree,
        target: Target = "project",
        *,
        files: ProjectFiles | None = None,
        config: Config | None = None,
        package: Package | None = None,
        known_as_packed: Collection[str] = (),
    ) -> None:
        """A package is delivered to one harness at a time, into the folder of that name."""
        self.plugins = {plugin.name: plugin for plugin in plugins}
        self.tree = tree
        self.target = target
        self.files = files or ProjectFiles(tree)
        self.config = config or Config()
        self.package = package
        self._known_as_packed = known_as_packed
        self.skills_folder = f"{plugins[0].name}/skills" if package else SKILLS
        self.managed = f"{plugins[0].name}/runtime" if package else MANAGED
        self.index_path = f"{self.managed}/{INDEX}"
        self.selection = with_on_demand_hidden(self, with_plugin_references_resolved(self, selection))
        self.links = Links(
            self.selection.markdown_items, selection.ids_by_file, self.plain_path, self._linked_file
        )
        self.command_names = CommandNames(self.selection, self.plugins, is_package=bool(package))
        self.plain_files = PlainFiles(self)
        self.living = LivingRules(self)
        self.plugin_hooks = PluginHooks(self)
        self.indexes: dict[bool, str] = {}
        """The runtime's compiled index, by whether it holds the scoped rules. The harnesses share it."""
        self.fitted_servers: dict[str, list[Fitting]] = {}
        """By harness, what `fit_servers` has worked out."""

    def with_only(self, harness: str, *items: BaseItem) -> "RenderContext":
        """The same run, had only this harness and these items been chosen."""
        selection = SelectedItems(items=items, sources=self.selection.sources)
        return RenderContext(
            selection,
            [self.plugins[harness]],
            self.tree,
            self.target,
            files=self.files,
            config=self.config,
            package=self.package,
        )

    def plain_path(self, item: Item) -> str:
        """The one plain copy of an item: what links, hints and listings point at."""
        if isinstance(item, Skill):
            return f"{self.skills_folder}/{item.name}/SKILL.md"
        return f"{self.managed}/{item.kind}s/{item.name}.md"

    def relative(self, path: str, at: str) -> str:
        """`path` as a file at `at` sees it, from where that file really lies."""
        return self.tree.relative(posixpath.dirname(self.files.real(at)), path)

    def in_package(self, path: str) -> str:
        """`path` without the harness's folder, which is the package's root."""
        return path.partition("/")[2]

    def mention(self, path: str) -> str:
        """`path` as it is given to the model, so that it resolves in any project."""
        if self.package:
            return f"{ROOT}/{self.in_package(path)}"
        return f"~/{path}" if self.target == "user" else path

    def plugin_root(self, plugin: SourcePlugin) -> str:
        """Where the files of a source's plugin are installed."""
        return f"{self.managed}/{plugin.folder}"

    def plugin_data(self, plugin: SourcePlugin) -> str:
        """A folder that git ignores, in which a plugin may keep what it likes."""
        return f"{PLUGIN_DATA}/{slug(plugin.name) or 'plugin'}"

    def relink(self, item: Item, text: str, at: str, *, harness: str = "", origin: Path | None = None) -> str:
        """`text` with its links, and its names for commands, as they are at `at`."""
        text = self.links.rewrite(item, text, lambda path: self.relative(path, at), origin)
        return with_names(text, self.command_names.references[harness])

    @cached_property
    def permissions(self) -> list[Permission]:
        return selected_permissions(self.selection)

    @cached_property
    def support_files(self) -> dict[str, Attachment]:
        """By the path that each is installed at."""
        lists = {id(item.support_files): item.support_files for item in self.selection.items}
        return {f"{self.managed}/{file.path}": file for files in lists.values() for file in files}

    @cached_property
    def _support_by_origin(self) -> dict[str, str]:
        """The folders that hold them too, since a link may lead to one."""
        found: dict[str, str] = {}
        for path, file in self.support_files.items():
            assert file.origin
            found |= {str(file.origin.parent): posixpath.dirname(path), str(file.origin): path}
        return found

    def _linked_file(self, item: Item, path: str) -> str | None:
        """Where a file that is no item lies: among the support files, or in the project itself."""
        if path in self._support_by_origin:
            return self._support_by_origin[path]
        folder = item.path.parent
        # `adopt` reads its new files from a scratch folder.
        if item.source in (OWN, LOCAL) and OWN in folder.parts:
            folder = self.tree.root / OWN / folder.as_posix().rpartition(f"/{OWN}/")[2]
            path = os.path.normpath(folder / os.path.relpath(path, item.path.parent))
        is_in_project = all(Path(place).is_relative_to(self.tree.root) for place in (folder, path))
        if self.target == "project" and is_in_project and disk.exists(path):
            return Path(path).relative_to(self.tree.root).as_posix()
        return None

    @cached_property
    def packages(self) -> tuple[str, ...]:
        """The names that the sources have as native packages.

        A project that is its own source is left out unless it names itself: each clone's folder differs.
        """
        named = (c for c in self.selection.sources if c.manifest.name or c.root != self.tree.root)
        return tuple(sorted({name for c in named for name in (c.name, c.package_name) if name}))

    @cached_property
    def packed(self) -> list[str]:
        """Those of `packages` that are published with `skillkit pack`."""
        names = {corpus.package_name for corpus in self.selection.sources if corpus.is_packed}
        return sorted(names.union(self._known_as_packed).intersection(self.packages))

    @cached_property
    def shared_instructions(self) -> str | None:
        if self.target != "project":
            return None
        return instructions.shared_file([plugin.harness for plugin in self.plugins.values()], self.files)

    @cached_property
    def unscoped_rules(self) -> tuple[Rule, ...]:
        combined = {id for rule in self.standing_rules for id in rule.member_ids}
        return tuple(r for r in self.selection.rules if r.is_unscoped and r.id not in combined)

    @cached_property
    def standing_rules(self) -> list[StandingRule]:
        return [rule for rule in self.selection.rules if isinstance(rule, StandingRule)]

    @cached_property
    def before_write_rules(self) -> dict[str, Rule]:
        """By id, the rules that a first write waits for.

        The runtime alone delivers them: a harness that had them too would send them again after the write.
        """
        rules = (rule for rule in self.selection.rules if not isinstance(rule, StandingRule))
        scoped = (rule for rule in rules if rule.is_scoped)
        default = self.config.before_write
        return {r.id: r for r in scoped if (default if r.before_write is None else r.before_write)}

    def is_left_to_runtime(self, rule: Rule) -> bool:
        """Whether the runtime delivers a rule even in a harness that scopes rules itself."""
        return rule.is_living or rule.id in self.before_write_rules

    def always_on_text(self, at: str, only: Sequence[Rule] = ()) -> str:
        rules = only or self.unscoped_rules
        parts = [self.relink(rule, rule.body, at).strip() for rule in rules if not rule.on_request]
        if on_request := [rule for rule in rules if rule.on_request]:
            parts.append(self.listing("Read each of these rules when it bears on your task:", on_request))
        return "\n\n".join(parts)

    def always_on_by_rule(self) -> list[tuple[str, str]]:
        """For a package, which chooses among them at run time: each rule's id and its own text."""

        def text(rule: Rule) -> str:
            if rule.on_request:
                about = " ".join(rule.description.split()) or rule.name
                return f"Read `{self.mention(self.plain_path(rule))}` when it bears on your task: {about}"
            return self.links.rewrite(rule, rule.body, self.mention).strip()

        return [
            (rule.id, text(rule)) for rule in sorted(self.unscoped_rules, key=lambda rule: rule.on_request)
        ]

    def listing(self, heading: str, rules: Iterable[Rule]) -> str:
        def line(rule: Rule) -> str:
            about = ", ".join(f"`{glob}`" for glob in rule.globs) or " ".join(rule.description.split())
            return f"- `{self.mention(self.plain_path(rule))}`: {about or rule.name}"

        return "\n".join([heading, "", *map(line, rules)])
