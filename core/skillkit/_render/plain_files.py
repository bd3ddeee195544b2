"""The files that are no single harness's: the skills, and the plain copies of other items."""

import posixpath
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from skillkit._formats.writing import markdown
from skillkit._model.artifacts import File
from skillkit._model.items import Skill

if TYPE_CHECKING:
    from skillkit._render.context import RenderContext


class PlainFiles:
    def __init__(self, context: "RenderContext") -> None:
        self._context = context

    @cached_property
    def skill_files(self) -> list[File]:
        return [file for skill in self._context.selection.skills for file in self._skill_files(skill)]

    def copies(self) -> Iterator[File]:
        """Every rule, and each agent or command that another item links to."""
        items = self._context.selection.markdown_items
        linked = {other.id for item in items for other in self._context.links.targets(item)}
        for item in items:
            if item.kind == "rule" or (item.kind != "skill" and item.id in linked):
                path = self._context.plain_path(item)
                yield File(path, self._context.relink(item, item.body, path), carries=[item.id])

    def _skill_files(self, skill: Skill) -> Iterator[File]:
        path = self._context.plain_path(skill)
        frontmatter = {"name": skill.name, "description": skill.description, **skill.extra}
        frontmatter["disable-model-invocation"] = skill.hidden or None
        for harness in self._context.plugins:  # one file serves them all, and each ignores the others' keys
            frontmatter |= skill.overrides.get(harness, {})
        yield File(
            path, markdown(frontmatter, self._context.relink(skill, skill.body, path)), carries=[skill.id]
        )
        for file in skill.files:
            at = f"{posixpath.dirname(path)}/{file.path}"
            if file.origin and file.path.endswith(".md"):
                file = file.with_text(self._context.relink(skill, file.text, at, origin=file.origin))
            yield File(at, file.data, executable=file.executable)
