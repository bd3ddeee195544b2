"""What a plugin is asked to deliver, with the helpers that every harness needs."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

from skillkit._formats.writing import markdown
from skillkit._model.artifacts import Artifact, Block, File, Note
from skillkit._model.harness import Package
from skillkit._model.items import Agent, Command, Item, Rule, Skill
from skillkit._model.manifest import McpServer
from skillkit._render import instructions
from skillkit._render.context import RenderContext, Target
from skillkit._render.runtime import Runtime
from skillkit._render.user_files import UserFiles

RENAMED = "renamed, since a skill or a built-in command has the name"


class Request:
    """One harness's view of a selection. The core makes these."""

    def __init__(self, delivery: RenderContext, harness: str) -> None:
        self._delivery = delivery
        self._plugin = delivery.plugins[harness]
        self.harness: str = harness
        self.harnesses: tuple[str, ...] = tuple(delivery.plugins)
        """All that are chosen. They read each other's folders."""
        self.target: Target = delivery.target
        self.files: UserFiles = delivery.files
        self.fit_budget: bool = delivery.fit_budget
        """Whether to write the setting that makes room for every skill's description."""
        selection = delivery.selection
        self.skills: tuple[Skill, ...] = selection.skills
        self.rules: tuple[Rule, ...] = selection.rules
        self.scoped_rules: tuple[Rule, ...] = tuple(
            r for r in selection.rules if r.globs and not r.is_inventory
        )
        """A harness that gets the runtime leaves the living ones to it."""
        self.agents: tuple[Agent, ...] = selection.agents
        self.mcp: Mapping[str, McpServer] = selection.mcp

    @property
    def package(self) -> Package:
        """What is being packed. Only for the target `package`."""
        assert self._delivery.package
        return self._delivery.package

    @cached_property
    def folder(self) -> str:
        """The harness's own folder for this target."""
        if self.target == "package":
            return self.harness
        if self.target != "user" or not (folder := self._plugin.user_folder()):
            return self._plugin.harness.folder
        root = self._delivery.tree.root
        return (os.path.relpath(folder, root) if folder.drive == root.drive else str(folder)).replace(
            os.sep, "/"
        )

    @cached_property
    def commands(self) -> tuple[Command, ...]:
        """Each under a name that neither a skill nor one of the harness's own commands has."""
        commands = self._delivery.selection.commands
        reserved = {*(skill.name for skill in self.skills), *self._plugin.harness.builtin_commands}
        taken = reserved | {command.name for command in commands}
        usable = []
        for command in commands:
            if command.name in reserved:
                names = (
                    f"{command.name[:52].rstrip('-')}-command{n if n > 1 else ''}" for n in range(1, 999)
                )
                command = replace(command, name=next(name for name in names if name not in taken))
                taken.add(command.name)
            usable.append(command)
        return tuple(usable)

    def peer(self, harness: str) -> "Request | None":
        """The same request as another chosen harness sees it."""
        return Request(self._delivery, harness) if harness in self.harnesses else None

    def path_of(self, item: Item) -> str:
        """The one plain copy of a skill or a rule."""
        return self._delivery.home(item)

    def relative(self, path: str, *, at: str) -> str:
        """`path` as the file `at` sees it."""
        return self._delivery.relative(path, at)

    def skill_files(self) -> list[File]:
        """The one real copy of every skill, in `.agents/skills` or in the package's `skills`."""
        return self._delivery.skill_files

    @cached_property
    def shared_instructions(self) -> str | None:
        """The file that brings the universal rules to several harnesses, if this harness reads it."""
        path = self._delivery.shared_instructions
        return path if path and instructions.reads(self._plugin.harness, self.files, path) else None

    def always_on_text(self, *, at: str) -> str:
        """The universal rules and the list of on-request ones, for a file at `at`."""
        return self._delivery.always_on_text(self.files.real(at))

    def instructions(self, own_file: str | None = None) -> Iterator[Artifact | Note]:
        """The universal rules as a block: in the shared file, or else in `own_file`."""
        path = self.shared_instructions or own_file
        if text := self.always_on_text(at=path or instructions.STANDARD_FILE):
            yield Block(path, "rules", text) if path else Note("universal rules are not delivered")

    def scoped_rule_listing(self, own_file: str | None = None) -> Block | None:
        """For a harness with no scoping and no hooks: a block that says which rule goes with which files."""
        path = self.shared_instructions or own_file
        if not (path and self.scoped_rules):
            return None
        heading = "Before you work on a file that matches, read its rule:"
        return Block(path, "scoped-rules", self._delivery.listing(heading, self.scoped_rules))

    def body(self, item: Item, *, at: str, text: str | None = None) -> str:
        """An item's body, or `text` in its place, with links that resolve from `at`."""
        return self._delivery.relink(item, item.body if text is None else text, at)

    def prompt(self, agent: Agent) -> str:
        """An agent's body, for a harness that cannot preload skills: it is told to read them."""
        skills = [skill for skill in self.skills if skill.name in agent.skills] if agent.skills else []
        if self.target == "package":  # whose place is not known yet
            request = f"load the skills {', '.join(f'`{skill.name}`' for skill in skills)}"
        else:
            request = f"read {', '.join(f'`{self._delivery.mention(self.path_of(s))}`' for s in skills)}"
        return f"{agent.body}\nBefore you start, {request}.\n" if skills else agent.body

    def original_id(self, command: Command) -> str:
        """The id that one of `commands` has in its corpus, which a renaming does not change."""
        return self._original_ids[command.name]

    @cached_property
    def _original_ids(self) -> dict[str, str]:
        pairs = zip(self.commands, self._delivery.selection.commands, strict=True)
        return {usable.name: original.id for usable, original in pairs}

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
        yield File(path, markdown(self.fields(item, frontmatter, keep), self.body(item, at=path, text=body)))
        yield from self.left_out(item, keep)

    def left_out(self, item: Item, keep: Collection[str] = ()) -> Iterator[Note]:
        if item.kind != "rule":
            yield from (Note(f"`{key}` has no equivalent", item.id) for key in item.extra if key not in keep)

    def unless_overridden(self, item: Item, **notes: Iterable[Note]) -> list[Note]:
        """The notes about those native keys that the author has not set for this harness."""
        overridden = item.overrides.get(self.harness, {})
        return [note for key, about in notes.items() if key not in overridden for note in about]

    def runtime(self, *, rules: bool) -> Runtime:
        """The engine for this harness. `rules` is false where the harness delivers scoped rules itself."""
        return Runtime(self._delivery, self.harness, rules=rules)
