"""Rendering items before they are adopted, to see what their own harnesses would get."""

from collections.abc import Iterable

from skillkit._model.artifacts import Artifact
from skillkit._model.items import BaseItem
from skillkit._model.selection import SelectedItems
from skillkit._project.adoption.drafts import Drafts
from skillkit._render.context import RenderContext
from skillkit._render.gather import gather


def trial_render(drafts: Drafts, items: Iterable[BaseItem]) -> list[tuple[str, Artifact]]:
    """Each artifact with the name of its harness."""
    project, selection = drafts.project, SelectedItems(items=tuple(items))
    context = RenderContext(
        selection, drafts.plugins, project.tree, files=drafts.user_files(), config=project.config
    )
    return gather(context).artifacts
