"""What the runtime must know in order to route living rules and to have them maintained."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from functools import cached_property
from glob import has_magic
from typing import TYPE_CHECKING, Any

from skillkit._base.disk import disk
from skillkit._base.errors import Problem, UsageError, suggestion
from skillkit._base.paths import CONFIG, OWN
from skillkit._model.artifacts import Note
from skillkit._model.harness import Maintainer
from skillkit._model.items import Rule
from skillkit._read.names import place_in_tree
from skillkit_runtime.living import HOW_TO_GET_SKILLS, MAINTAINER_SKILL
from skillkit_runtime.ranking.weights import Field, Weights, weigh

if TYPE_CHECKING:
    from skillkit._render.context import RenderContext


class LivingRules:
    def __init__(self, context: "RenderContext") -> None:
        self._context = context
        selection = context.selection
        self._skill = next((skill for skill in selection.skills if skill.name == MAINTAINER_SKILL), None)
        self._is_maintainable = context.target == "project" and bool(self._skill)
        self.rules = [rule for rule in selection.rules if rule.is_living and not rule.is_inventory]
        self.needs_engine = bool(self.rules) or self._is_maintainable

    @cached_property
    def is_maintained(self) -> bool:
        return self._context.config.maintenance.enabled and bool(self.maintainers)

    def notes(self) -> Iterator[Note]:
        if not self._context.config.maintenance.enabled or self.is_maintained:
            return
        if self._context.target != "project":
            yield Note("maintenance stays off: it works only in a project")
        elif not self._skill:
            yield Note(f"maintenance stays off without the skill {MAINTAINER_SKILL}; {HOW_TO_GET_SKILLS}")
        else:
            yield Note("maintenance stays off: none of these harnesses can run a maintainer")

    def routing(self) -> dict[str, dict[str, Any]]:
        """Every rule by name, for `rules status` lists them all."""
        rules = (rule for rule in self._context.selection.rules if rule not in self._context.standing_rules)
        return {rule.name: self._facts(rule) for rule in rules}

    def topics(self) -> dict[str, Weights]:
        """By name, the words by which a prompt may call for each living rule."""
        return {rule.name: self._weights(rule) for rule in self.rules}

    def _weights(self, rule: Rule) -> Weights:
        globs = [glob for glob in rule.globs if not glob.startswith("!")]
        return weigh(
            Field(" ".join(dict.fromkeys(map(_last_name_in, globs))), 4, usual_length=2, is_headline=True),
            Field(" ".join(rule.triggers), 3, usual_length=6, is_headline=True),
            Field(rule.summary or rule.description, 2, usual_length=10, is_headline=True),
        )

    def maintenance(self) -> dict[str, Any] | None:
        if not (self._skill and self.maintainers):
            return None
        settings = self._context.config.maintenance
        harness = settings.harness.strip().lower()
        models = {name.strip().lower(): model.strip() for name, model in settings.models.items()}
        for name in filter(None, (harness, *models)):
            if name not in self.maintainers:
                message = f"under [maintenance], '{name}' is no chosen harness that can run a maintainer"
                raise UsageError(Problem(message + suggestion(name, self.maintainers), CONFIG))
        return {
            "parallel": settings.parallel,
            "timeout": settings.timeout,
            "harness": harness,
            "skill": self._context.plain_path(self._skill),
            "folders": self._own_folders,
            "maintainers": {
                name: asdict(maintainer) | {"model": models.get(name, "")}
                for name, maintainer in self.maintainers.items()
            },
        }

    @cached_property
    def maintainers(self) -> dict[str, Maintainer]:
        plugins = self._context.plugins.items() if self._is_maintainable else ()
        return {name: found for name, plugin in plugins if (found := plugin.maintainer(self._own_folders))}

    @cached_property
    def _own_folders(self) -> list[str]:
        """The roots of the trees of rules that lie in the project."""
        folders = {f"{OWN}/rules"}
        for rule in self.rules:
            path, is_own = self._origin(rule)
            above, own, _ = path.partition(f"{OWN}/rules/")
            depth = (place_in_tree(rule) or "").count("/") + 1
            folder = above + own[:-1] if own else "/".join(path.split("/")[:-depth])
            if is_own and {"rules", "instructions"} & set(folder.lower().split("/")):
                folders.add(folder)
        return sorted(folders)

    def _facts(self, rule: Rule) -> dict[str, Any]:
        source, is_own = self._origin(rule)
        facts = {"source": source, "own": is_own, "role": _role(rule), "globs": rule.globs}
        if not rule.is_living:
            return facts
        return facts | {
            "summary": rule.summary or " ".join(rule.description.split()),
            "triggers": rule.triggers,
            "size": len(self._context.relink(rule, rule.body, self._context.plain_path(rule)).strip()),
            "inventories": [] if rule.is_inventory else self._inventories_beside(rule),
        }

    def _origin(self, rule: Rule) -> tuple[str, bool]:
        """The rule's file as the user would name it, and whether it is the project's to change."""
        context = self._context
        corpus = next((c for c in context.selection.sources if c.source == rule.source), None)
        if corpus is None:  # a layer in some .skillkit
            inside = rule.path.as_posix().rpartition(f"/{OWN}/")[2]
            return f"{rule.source}/{inside}", context.target == "project" and rule.source[0] != "~"
        inside = rule.path.relative_to(corpus.root).as_posix()
        root = context.tree.root
        is_folder = disk.real_path(root / corpus.source) == str(corpus.root)
        if context.target == "project" and is_folder and corpus.root.is_relative_to(root):
            return rule.path.relative_to(root).as_posix(), True
        return inside if context.package else f"{corpus.source.rstrip('/')}/{inside}", False

    def _inventories_beside(self, rule: Rule) -> list[str]:
        """In a folder with several, those that name other paths belong to other rules."""
        beside = {i.name: i for folder in _folders_of(rule) for i in self._inventories.get(folder, ())}
        fitting = [name for name, inventory in beside.items() if inventory.globs in ((), rule.globs)]
        return sorted(fitting or beside)

    @cached_property
    def _inventories(self) -> dict[object, list[Rule]]:
        by_folder = defaultdict(list)
        for rule in self._context.selection.rules:
            for folder in _folders_of(rule) if rule.is_inventory else ():
                by_folder[folder].append(rule)
        return by_folder


def _folders_of(rule: Rule) -> list[object]:
    """Its folder on disk, and its folder in the tree of rules. For an override, the two differ."""
    place = place_in_tree(rule)
    return [rule.path.parent, posixpath.dirname(place)] if place else [rule.path.parent]


def _last_name_in(glob: str) -> str:
    """The name of the innermost folder or file that a glob spells out, without a suffix."""
    names = [name for name in glob.split("/") if name and not has_magic(name)]
    return posixpath.splitext(names[-1])[0] if names else ""


def _role(rule: Rule) -> str:
    if rule.is_living:
        return "inventory" if rule.is_inventory else "living"
    if rule.globs:
        return "scoped"
    return "on request" if rule.on_request else "universal"
