"""What all the chosen harnesses share in one run, worked out once."""

import os
import posixpath
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Literal

from skillkit._base.disk import disk
from skillkit._base.paths import LOCAL, MANAGED, OWN, PLUGIN_DATA, SKILLS
from skillkit._disk.project_files import ProjectFiles
from skillkit._disk.tree import Tree
from skillkit._formats.writing import markdown
from skillkit._model.artifacts import File
from skillkit._model.config import Config
from skillkit._model.harness import Harness, Package
from skillkit._model.items import Attachment, BaseItem, CombinedRule, Command, Item, Rule, Skill, SourcePlugin
from skillkit._model.selection import SelectedItems
from skillkit._plugins.registry import Plugin
from skillkit._read.items import slug
from skillkit._render import instructions
from skillkit._render.links import Links
from skillkit._render.living import LivingRules
from skillkit._render.on_demand import with_on_demand_hidden
from skillkit._render.plugin_hooks import PluginHooks
from skillkit._render.plugin_references import with_names, with_plugin_references_resolved
from skillkit._render.server_fitting import Fitting
from skillkit_runtime.package import ROOT

Target = Literal["project", "user", "package"]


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
        self.selection = with_on_demand_hidden(self, with_plugin_references_resolved(self, selection))
        self.links = Links(
            self.selection.markdown_items, selection.ids_by_file, self.plain_path, self._linked_file
        )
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

    def mention(self, path: str) -> str:
        """`path` as it is given to the model, so that it resolves in any project."""
        if self.package:
            return f"{ROOT}/{path.partition('/')[2]}"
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
        return with_names(text, self.command_references[harness])

    @cached_property
    def command_names(self) -> dict[str, dict[str, str]]:
        """By harness and command id: a name that neither a skill nor one of the harness's commands has."""
        return {name: self._free_names(plugin.harness) for name, plugin in self.plugins.items()}

    @cached_property
    def aliases(self) -> dict[str, Command]:
        """The command behind each alias that is free in every chosen harness."""
        taken = {skill.name for skill in self.selection.skills}
        for name, plugin in self.plugins.items():
            taken |= {*plugin.harness.builtin_commands, *self.command_names[name].values()}
        commands = reversed(self.selection.commands)  # Of two with one alias, the first gets it.
        return {alias: command for command in commands for alias in command.aliases if alias not in taken}

    def _free_names(self, harness: Harness) -> dict[str, str]:
        reserved = {*(skill.name for skill in self.selection.skills), *harness.builtin_commands}
        kept = {c.id for c in self.selection.commands if c.path_kept_in(harness.folder) and not self.package}
        names = {command.id: command.name for command in self.selection.commands}
        taken = reserved | set(names.values())
        for id, name in names.items():
            if name in reserved and id not in kept:
                stem = f"{name[:52].rstrip('-')}-command"
                names[id] = next(f"{stem}{n}" for n in ("", *range(2, 999)) if f"{stem}{n}" not in taken)
                taken.add(names[id])
        return names

    @cached_property
    def command_references(self) -> dict[str, dict[str, str]]:
        """By harness. A file that they share, under the empty name, gets the name that most of them use."""
        references = self.selection.references.items()
        own = {
            h: {ref: names[id] for ref, id in references if id in names}
            for h, names in self.command_names.items()
        }
        shared = {
            ref: Counter(names[ref] for names in own.values()).most_common(1)[0][0]
            for ref in next(iter(own.values()), ())
        }
        return {**own, "": shared}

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
        if (
            item.source in (OWN, LOCAL) and OWN in folder.parts
        ):  # `adopt` reads its new files from a scratch folder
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
        combined = {id for rule in self.combined_rules for id in rule.member_ids}
        return tuple(r for r in self.selection.rules if r.is_unscoped and r.id not in combined)

    @cached_property
    def combined_rules(self) -> list[CombinedRule]:
        return [rule for rule in self.selection.rules if isinstance(rule, CombinedRule)]

    @cached_property
    def before_write_rules(self) -> dict[str, Rule]:
        """By id, the rules that a first write waits for.

        The runtime alone delivers them: a harness that had them too would send them again after the write.
        """
        rules = (rule for rule in self.selection.rules if not isinstance(rule, CombinedRule))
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

    @cached_property
    def skill_files(self) -> list[File]:
        return [file for skill in self.selection.skills for file in self._skill_files(skill)]

    def plain_copies(self) -> Iterator[File]:
        """Every rule, and each agent or command that another item links to."""
        items = self.selection.markdown_items
        linked = {other.id for item in items for other in self.links.targets(item)}
        for item in items:
            if item.kind == "rule" or (item.kind != "skill" and item.id in linked):
                path = self.plain_path(item)
                yield File(path, self.relink(item, item.body, path), carries=[item.id])

    def _skill_files(self, skill: Skill) -> Iterator[File]:
        path = self.plain_path(skill)
        frontmatter = {"name": skill.name, "description": skill.description, **skill.extra}
        frontmatter["disable-model-invocation"] = skill.hidden or None
        for harness in self.plugins:  # one file serves them all, and each ignores the others' keys
            frontmatter |= skill.overrides.get(harness, {})
        yield File(path, markdown(frontmatter, self.relink(skill, skill.body, path)), carries=[skill.id])
        for file in skill.files:
            at = f"{posixpath.dirname(path)}/{file.path}"
            if file.origin and file.path.endswith(".md"):
                file = file.with_text(self.relink(skill, file.text, at, origin=file.origin))
            yield File(at, file.data, executable=file.executable)
