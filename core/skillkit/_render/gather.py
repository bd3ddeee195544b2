"""Asking every chosen plugin for its artifacts."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from skillkit._model.artifacts import Artifact, Note
from skillkit._model.harness import NextStep
from skillkit._render.context import RenderContext
from skillkit._render.instructions import STANDARD_FILE
from skillkit._render.request import RENAMED, Request


@dataclass
class Rendered:
    """Each value stands beside the name of the harness that gave it; the core's own have an empty name."""

    artifacts: list[tuple[str, Artifact]] = field(default_factory=list)
    notes: list[tuple[str, Note]] = field(default_factory=list)
    steps: list[tuple[str, NextStep]] = field(default_factory=list)


def gather(delivery: RenderContext) -> Rendered:
    rendered = Rendered(
        artifacts=[("", file) for file in delivery.plain_copies()],
        notes=[("", note) for note in (*delivery.selection.notes, *_layout_notes(delivery))],
    )
    rendered.notes += (("", note) for note in delivery.living.notes())
    for name, plugin in delivery.plugins.items():
        if delivery.target == "user" and not plugin.user_folder():
            rendered.notes.append((name, Note("has no user-level folder, so nothing is installed for it")))
            continue
        request = Request(delivery, name)
        packages = () if delivery.package else delivery.packages
        switches = (switch for package in packages for switch in plugin.yield_to_managed(request, package))
        for value in (*plugin.render(request), *switches, *_renames(delivery, request)):
            if isinstance(value, Note):
                rendered.notes.append((name, value))
            else:
                rendered.artifacts.append((name, value))
        rendered.steps += ((name, step) for step in plugin.install(request))
    return rendered


def _renames(delivery: RenderContext, request: Request) -> Iterator[Note]:
    for original, usable in zip(delivery.selection.commands, request.commands, strict=True):
        if original.name != usable.name:
            yield Note(RENAMED, f"{original.id} as {usable.name}")


def _layout_notes(delivery: RenderContext) -> Iterator[Note]:
    has_rules = any(not rule.globs and not rule.is_inventory for rule in delivery.selection.rules)
    if has_rules and delivery.target == "project" and delivery.shared_instructions != STANDARD_FILE:
        place = delivery.shared_instructions or "each harness's own place"
        yield Note(
            f"universal rules go in {place}: in {STANDARD_FILE} they would hide or double instructions"
        )
