"""What a plugin is asked to deliver, with the helpers that every harness needs."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from skillkit._formats.writing import markdown
from skillkit._model.artifacts import Artifact, Block, File, Note
from skillkit._model.harness import Package
from skillkit._model.items import Agent, Command, Item, Rule, Skill
from skillkit._model.mcp import McpServer
from skillkit._model.permissions import Permission
from skillkit._model.user_files import UserFiles
from skillkit._render import instructions
from skillkit._render.context import RenderContext, Target
from skillkit._render.notice import notice, with_notice
from skillkit._render.permissions import is_native
from skillkit._render.runtime import Runtime
from skillkit._render.secret_globs import secret_globs
from skillkit._render.server_fitting import fit_servers


class Request:
    """One harness's view of a selection. The core makes these."""

    def __init__(self, context: RenderContext, harness: str, *, without_runtime: bool = False) -> None:
        self._context = context
        self._plugin = context.plugins[harness]
        self.harness: str = harness
        self.harnesses: tuple[str, ...] = tuple(context.plugins)
        """All that are chosen."""
        self.target: Target = context.target
        self.files: UserFiles = context.files
        self.fit_budget: bool = context.config.fit_budget
        """Whether to write the setting that makes room for every skill's description."""
        selection = context.selection
        self.skills: tuple[Skill, ...] = selection.skills
        self.on_demand: frozenset[str] = selection.on_demand
        """The ids of those `skills` that are hidden only because the runtime suggests them."""
        self.rules: tuple[Rule, ...] = selection.rules
        self.unscoped_rules: tuple[Rule, ...] = context.unscoped_rules
        """The universal and the on-request rules, which `always_on_text` holds."""
        scoped = [rule for rule in selection.rules if rule.is_scoped]
        self.scoped_rules: tuple[Rule, ...] = tuple(
            rule for rule in scoped if without_runtime or not context.is_left_to_runtime(rule)
        )
        """Living and `before-write` rules are among them only for a harness without the runtime."""
        self.agents: tuple[Agent, ...] = selection.agents

    @cached_property
    def mcp(self) -> Mapping[str, McpServer]:
        """The MCP servers by name, as this harness can start them."""
        return {f.item.name: f.server for f in fit_servers(self._context, self.harness) if f.server}

    @cached_property
    def permissions(self) -> tuple[Permission, ...]:
        """The entries that this harness's own settings are to hold, by its `PermissionSupport`."""
        entries = self._context.permissions
        return tuple(entry for entry in entries if is_native(self._context, self.harness, entry))

    def secret_globs(self, *, with_exceptions: bool) -> list[str]:
        """The files of `[secrets]`, for a native denial. Exceptions come last, and start with `!`."""
        return secret_globs(self._context.selection, with_exceptions=with_exceptions)

    @property
    def package(self) -> Package:
        """What is being packed. Only for the target `package`."""
        assert self._context.package
        return self._context.package

    @cached_property
    def folder(self) -> str:
        """The harness's own folder for this target."""
        if self.target == "package":
            return self.harness
        if self.target != "user" or not (folder := self._plugin.user_folder()):
            return self._plugin.harness.folder
        root = self._context.tree.root
        return Path(os.path.relpath(folder, root) if folder.drive == root.drive else folder).as_posix()

    @cached_property
    def commands(self) -> tuple[Command, ...]:
        """Each under a name that neither a skill nor one of the harness's own commands has.

        A command comes once more for each of its aliases.
        """
        return tuple(command.renamed(name) for name, command in self._commands_by_name.items())

    @property
    def packed_sources(self) -> tuple[str, ...]:
        """The package names of those sources that are also published with `skillkit pack`."""
        return tuple(self._context.packed)

    def published_plugins(self, *marketplaces: str) -> list[str]:
        """`plugin@marketplace` for each native plugin that the selected items come from.

        `marketplaces` are the paths of the manifests that this harness reads, in its order of preference.
        """
        ids = set()
        for plugin in (item.plugin for item in self._context.selection.items if item.plugin):
            if offers := [plugin.marketplaces[path] for path in marketplaces if path in plugin.marketplaces]:
                ids.add(f"{plugin.name}@{offers[0]}")
        return sorted(ids)

    def ids_of(self, *kinds: str) -> list[str]:
        """The ids of the selected items of these kinds, such as `guard`."""
        return [item.id for item in self._context.selection.items if item.kind in kinds]

    def peer(self, harness: str) -> "Request | None":
        """The same request as another chosen harness sees it."""
        return Request(self._context, harness) if harness in self.harnesses else None

    def is_read_by_others(self, path: str) -> bool:
        """Whether another chosen harness has `path` under one of its `also_reads`."""
        others = (plugin.harness for name, plugin in self._context.plugins.items() if name != self.harness)
        place = f"~/{path}/" if self.target == "user" else f"{path}/"
        return any(place.startswith(f"{read}/") for harness in others for read in harness.also_reads)

    def path_of(self, item: Item) -> str:
        """The one plain copy of a skill or a rule."""
        return self._context.plain_path(item)

    def kept_path(self, item: Item) -> str | None:
        """Where the item's `keep-at` puts it in this harness's folder. A package has its own layout."""
        inside = item.path_kept_in(self._plugin.harness.folder)
        return f"{self.folder}/{inside}" if inside and self.target != "package" else None

    def relative(self, path: str, *, at: str) -> str:
        """`path` as the file `at` sees it."""
        return self._context.relative(path, at)

    def skill_files(self) -> list[File]:
        """The one real copy of every skill, in `.agents/skills` or in the package's `skills`."""
        return self._context.plain_files.skill_files

    @cached_property
    def shared_instructions(self) -> str | None:
        """The file that brings the universal rules to several harnesses, if this harness reads it."""
        path = self._context.shared_instructions
        return path if path and instructions.reads(self._plugin.harness, self._context.files, path) else None

    def always_on_text(self, *, at: str) -> str:
        """The universal rules and the list of on-request ones, for a file at `at`."""
        return self._context.always_on_text(self.files.real(at))

    def instructions(self, own_file: str | None = None) -> Iterator[Artifact | Note]:
        """The universal rules as a block: in the shared file, or else in `own_file`."""
        ids = [rule.id for rule in self.unscoped_rules]
        if not (path := self.shared_instructions or own_file):
            yield from (Note("universal rules are not delivered", id) for id in ids)
        elif text := self.always_on_text(at=path):
            yield Block(path, "rules", text, carries=ids)

    def scoped_rule_listing(self, own_file: str | None = None) -> Block | None:
        """For a harness with no scoping and no hooks: a block that says which rule goes with which files."""
        path = self.shared_instructions or own_file
        if not (path and self.scoped_rules):
            return None
        heading = "Before you work on a file that matches, read its rule:"
        text = self._context.listing(heading, self.scoped_rules)
        return Block(path, "scoped-rules", text, carries=[rule.id for rule in self.scoped_rules])

    def body(self, item: Item, *, at: str, text: str | None = None) -> str:
        """An item's body, or `text` in its place, with links that resolve from `at`."""
        return self._context.relink(item, item.body if text is None else text, at, harness=self.harness)

    def prompt(self, agent: Agent) -> str:
        """An agent's body, for a harness that cannot preload skills: it is told to read them."""
        skills = [skill for skill in self.skills if skill.name in agent.skills]
        if not skills:
            return agent.body
        if self.target == "package":  # whose place is not known yet
            request = f"load the skills {', '.join(f'`{skill.name}`' for skill in skills)}"
        else:
            request = f"read {', '.join(f'`{self._context.mention(self.path_of(s))}`' for s in skills)}"
        return f"{agent.body}\nBefore you start, {request}.\n"

    def is_called_by_name(self, item: Item) -> bool:
        """Whether a plugin's other items may refer to it, which they do by its installed name."""
        return item.id in self._context.selection.references.values()

    def original_id(self, command: Command) -> str:
        """The id that one of `commands` has in its corpus, which a renaming does not change."""
        return self._commands_by_name[command.name].id

    @cached_property
    def _commands_by_name(self) -> dict[str, Command]:
        names = self._context.command_names.by_harness[self.harness]
        own = {names[command.id]: command for command in self._context.selection.commands}
        return own | self._context.command_names.aliases

    def fields(self, item: Item, translated: Mapping[str, Any], keep: Collection[str] = ()) -> dict[str, Any]:
        """`translated`, the item's extra keys that are in `keep`, and its overrides for this harness."""
        kept = {key: value for key, value in item.extra.items() if key in keep}
        return {**translated, **kept, **item.overrides.get(self.harness, {})}

    def page(
        self,
        item: Item,
        path: str,
        frontmatter: Mapping[str, Any],
        body: str | None = None,
        *,
        keep: Collection[str] = (),
    ) -> Iterator[File | Note]:
        """A Markdown file for an item, with `fields` as frontmatter, and a note of what is left out."""
        text = markdown(self.fields(item, frontmatter, keep), self.body(item, at=path, text=body))
        yield File(path, text, carries=[item.id])
        yield from self.left_out(item, keep)

    def with_notice(self, item: Item, text: str, *, is_toml: bool = False) -> str:
        """A file's text with a comment on where to edit it. Only for frontmatter that no model gets."""
        return (
            text
            if self.target == "package"
            else with_notice(text, notice(self._context, item), is_toml=is_toml)
        )

    def left_out(self, item: Item, keep: Collection[str] = ()) -> Iterator[Note]:
        """A note for each extra key that is not in `keep`."""
        if item.kind != "rule":
            yield from (Note(f"`{key}` has no equivalent", item.id) for key in item.extra if key not in keep)

    def unless_overridden(self, item: Item, **notes: Iterable[Note]) -> list[Note]:
        """The notes about those native keys that the author has not set for this harness."""
        overridden = item.overrides.get(self.harness, {})
        return [note for key, about in notes.items() if key not in overridden for note in about]

    def runtime(self, *, rules: bool) -> Runtime:
        """The engine for this harness. `rules` is false where the harness delivers scoped rules itself."""
        return Runtime(self._context, self.harness, rules=rules)
