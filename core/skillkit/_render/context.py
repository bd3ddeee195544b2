"""What all the chosen harnesses share in one run, worked out once."""

import posixpath
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Literal

from skillkit._base.paths import MANAGED, SKILLS
from skillkit._disk.tree import Tree
from skillkit._formats.writing import markdown
from skillkit._model.artifacts import File
from skillkit._model.config import Maintenance
from skillkit._model.corpus import Selection
from skillkit._model.harness import Package
from skillkit._model.items import Item, Rule, Skill
from skillkit._plugins.registry import Plugin
from skillkit._render import instructions
from skillkit._render.links import Links
from skillkit._render.living import LivingRules
from skillkit._render.user_files import UserFiles
from skillkit_runtime.package import ROOT

Target = Literal["project", "user", "package"]


class RenderContext:
    def __init__(
        self,
        selection: Selection,
        plugins: Sequence[Plugin],
        target: Target,
        tree: Tree,
        files: UserFiles,
        *,
        fit_budget: bool = False,
        package: Package | None = None,
        maintenance: Maintenance | None = None,
    ) -> None:
        """A package is delivered to one harness at a time, into the folder of that name."""
        self.package = package
        self.skills_folder = f"{plugins[0].name}/skills" if package else SKILLS
        self.managed = f"{plugins[0].name}/runtime" if package else MANAGED
        self.fit_budget = fit_budget
        self.maintenance = maintenance or Maintenance()
        self.selection = selection
        self.plugins = {plugin.name: plugin for plugin in plugins}
        self.target = target
        self.tree = tree
        self.files = files
        self.links = Links(selection, self.home)
        self.living = LivingRules(self)
        self._results: dict[object, list[File]] = {}

    def once(self, make: Callable[["RenderContext"], list[File]]) -> list[File]:
        """Files that several harnesses ask for."""
        if make not in self._results:
            self._results[make] = make(self)
        return self._results[make]

    def home(self, item: Item) -> str:
        """The one plain copy of an item: what links, hints and listings point at."""
        if isinstance(item, Skill):
            return f"{self.skills_folder}/{item.name}/SKILL.md"
        return f"{self.managed}/{item.kind}s/{item.name}.md"

    def relative(self, path: str, at: str) -> str:
        """`path` as a file at `at` sees it, from where that file really lies."""
        return self.tree.way(posixpath.dirname(self.files.real(at)), path)

    def mention(self, path: str) -> str:
        """`path` as a model should read it, wherever it works."""
        if self.package:
            return f"{ROOT}/{path.partition('/')[2]}"
        return f"~/{path}" if self.target == "user" else path

    def relink(self, item: Item, text: str, at: str) -> str:
        return self.links.rewrite(item, text, lambda path: self.relative(path, at))

    @cached_property
    def packages(self) -> tuple[str, ...]:
        """The names that the sources have as native packages.

        A project that is its own source is left out unless it names itself: each clone's folder differs.
        """
        named = (c for c in self.selection._corpora if c.manifest.name or c.root != self.tree.root)
        return tuple(sorted({corpus.name for corpus in named}))

    @cached_property
    def shared_instructions(self) -> str | None:
        if self.target != "project":
            return None
        return instructions.shared_file([plugin.harness for plugin in self.plugins.values()], self.files)

    def always_on_text(self, at: str) -> str:
        rules = self.selection.rules
        parts = [self.relink(r, r.body, at).strip() for r in rules if not r.globs and not r.on_request]
        if on_request := [rule for rule in rules if rule.on_request and not rule.is_inventory]:
            parts.append(self.listing("Read each of these rules when it bears on your task:", on_request))
        return "\n\n".join(parts)

    def always_on_by_rule(self) -> list[tuple[str, str]]:
        """For a package, which chooses among them at run time: each rule's id and its own text."""

        def text(rule: Rule) -> str:
            if rule.on_request:
                about = " ".join(rule.description.split()) or rule.name
                return f"Read `{self.mention(self.home(rule))}` when it bears on your task: {about}"
            return self.links.rewrite(rule, rule.body, self.mention).strip()

        rules = sorted(self.selection.rules, key=lambda rule: rule.on_request)
        return [(rule.id, text(rule)) for rule in rules if not rule.globs and not rule.is_inventory]

    def listing(self, heading: str, rules: Iterable[Rule]) -> str:
        def line(rule: Rule) -> str:
            about = ", ".join(f"`{glob}`" for glob in rule.globs) or " ".join(rule.description.split())
            return f"- `{self.mention(self.home(rule))}`: {about or rule.name}"

        return "\n".join([heading, "", *map(line, rules)])

    @cached_property
    def skill_files(self) -> list[File]:
        return [file for skill in self.selection.skills for file in self._skill_files(skill)]

    def plain_copies(self) -> Iterator[File]:
        """Every rule, and each agent or command that another item links to."""
        selection = self.selection
        linked = {other.id for item in selection.items for other in self.links.targets(item)}
        for item in selection.items:
            if item.kind == "rule" or (item.kind != "skill" and item.id in linked):
                yield File(self.home(item), self.relink(item, item.body, self.home(item)))

    def _skill_files(self, skill: Skill) -> Iterator[File]:
        path = self.home(skill)
        frontmatter = {"name": skill.name, "description": skill.description, **skill.extra}
        frontmatter["disable-model-invocation"] = skill.hidden or None
        for harness in self.plugins:  # one file serves them all, and each ignores the others' keys
            frontmatter |= skill.overrides.get(harness, {})
        yield File(path, markdown(frontmatter, self.relink(skill, skill.body, path)))
        for file in skill.files:
            yield File(f"{posixpath.dirname(path)}/{file.path}", file.data, executable=file.executable)
