"""The corpus that is measured, and the private copy of its skills."""

import hashlib
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from skillkit._base.paths import SKILLS
from skillkit._disk.tree import Tree
from skillkit._model.artifacts import File
from skillkit._model.selection import SelectedItems
from skillkit._plugins.registry import Plugin
from skillkit._project.evaluated_items import items_to_evaluate
from skillkit._read.evaluations import EVALUATIONS, IN_SKILL
from skillkit._render.context import RenderContext
from skillkit._sources.spec import STARTER, STARTER_FOLDER


@dataclass(frozen=True)
class EvaluatedCorpus:
    """The corpus under evaluation. For a project, that is the items which the project selects."""

    root: Path
    selection: SelectedItems

    @classmethod
    def at(cls, root: Path) -> "EvaluatedCorpus":
        return cls(root, items_to_evaluate(root))

    def private_copy(self, plugin: Plugin, folder: str) -> list[File]:
        """The skills as an install writes them, under `folder`, with the items that they link to."""
        tree = Tree(self.root)
        context = RenderContext(replace(self.selection, on_demand=frozenset()), [plugin], tree)
        skills = self.selection.skills
        linked = {context.plain_path(item) for skill in skills for item in context.links.targets(skill)}
        return [
            *(file for file in context.plain_files.copies() if file.path in linked),
            *(
                replace(file, path=folder + file.path.removeprefix(SKILLS))
                for file in context.plain_files.skill_files
                if not _gives_answers_away(file)
            ),
        ]

    def rule_copies(self, plugin: Plugin, ids: Collection[str]) -> dict[str, File]:
        context = RenderContext(self.selection, [plugin], Tree(self.root))
        paths = {context.plain_path(rule): rule.id for rule in self.selection.rules if rule.id in ids}
        return {paths[file.path]: file for file in context.plain_files.copies() if file.path in paths}


def named_corpus(cwd: Path, path: Path) -> Path:
    return STARTER_FOLDER if path == Path(STARTER) and not (cwd / path).exists() else (cwd / path).resolve()


def _gives_answers_away(file: File) -> bool:
    """Whether it is among a skill's evaluations, which the model must not read."""
    _skill, top, *_ = file.path.removeprefix(f"{SKILLS}/").split("/")
    return top.lower() in (IN_SKILL, EVALUATIONS)


def digest(files: Iterable[File]) -> str:
    marks = sorted((file.path, hashlib.sha256(file.data).hexdigest()) for file in files)
    return hashlib.sha256(repr(marks).encode()).hexdigest()[:16]
