"""Checking that a harness delivers each item or says why not.

Artifacts name their items in `carries`, and notes in `item`. A plugin need not fill in either: for an item
that nothing names, we render it alone and see what that adds to the output for no items at all.
"""

from dataclasses import dataclass, field, replace

from skillkit._base.errors import SkillkitError
from skillkit._model.artifacts import Artifact, Block, Entry
from skillkit._model.items import BaseItem
from skillkit._render.context import RenderContext
from skillkit._render.output import HarnessOutput, render


@dataclass
class Coverage:
    delivered: set[str]
    unexplained: list[str] = field(default_factory=list)
    shared: set[str] = field(default_factory=set)
    """Those of `delivered` that come from another harness's files."""


def check_coverage(context: RenderContext, output: HarnessOutput) -> Coverage:
    """Also fills in `carries` where the plugin left it empty."""
    coverage = Coverage(output.carried(), shared=output.shared)
    missing = [item for item in context.selection.items if item.id not in coverage.delivered]
    if not missing:
        return coverage
    harness = output.request.harness
    explained = {output.item_of(note) for note in output.notes}
    baseline = _render_alone(context, harness) or replace(output, artifacts=[], notes=[])
    index = context.index_path  # which holds scoped rules even for a harness that is not sent them
    unlabelled = {place_of(a): number for number, a in enumerate(output.artifacts) if not a.carries}

    for item in missing:
        alone = _render_alone(context, harness, item)
        if alone is None:  # The plugin needs the other items, so there is no telling.
            coverage.delivered.add(item.id)
            continue
        added = [a for a in alone.artifacts if a not in baseline.artifacts and a.path != index]
        carriers = [unlabelled[place_of(a)] for a in added if place_of(a) in unlabelled]
        for number in carriers:
            artifact = output.artifacts[number]
            output.artifacts[number] = replace(artifact, carries=[*artifact.carries, item.id])
        # What a plugin writes only when it is alone, it leaves to another harness's files.
        if carriers or (added and item.id not in explained):
            coverage.delivered.add(item.id)
        elif item.id not in explained and all(note in baseline.notes for note in alone.notes):
            coverage.unexplained.append(item.id)
    return coverage


def _render_alone(context: RenderContext, harness: str, *items: BaseItem) -> HarnessOutput | None:
    try:
        return render(context.with_only(harness, *items), harness)
    except SkillkitError:
        return None


def place_of(artifact: Artifact) -> tuple[object, ...]:
    if isinstance(artifact, Entry):
        return artifact.path, artifact.key, artifact.member
    return artifact.path, artifact.name if isinstance(artifact, Block) else None
