"""Calling one harness's render hook."""

from dataclasses import dataclass, field, replace

from skillkit._model.artifacts import NOT_DELIVERED, Artifact, Note
from skillkit._render.context import RenderContext
from skillkit._render.losses import losses
from skillkit._render.request import Request


@dataclass
class HarnessOutput:
    request: Request
    artifacts: list[Artifact]
    """In `carries`, a renamed command has its id in the corpus."""
    notes: list[Note]
    original_ids: dict[str, str]
    """By the id under which this harness gets a command."""
    shared: set[str] = field(default_factory=set)
    """The ids that it gets from other harnesses' files, or that need nothing written."""

    def carried(self) -> set[str]:
        return self.shared | {id for artifact in self.artifacts for id in artifact.carries}

    def item_of(self, note: Note) -> str:
        return self.original_ids.get(note.item, note.item)


def render(context: RenderContext, harness: str) -> HarnessOutput:
    """Living and `before-write` rules are left to the runtime, if the harness turns out to have one."""
    output = _call(context, Request(context, harness))
    for_runtime = {rule.id for rule in context.living.rules if rule.globs}.union(context.before_write_rules)
    if not for_runtime <= output.carried():  # It has none, so ask again with these as scoped rules.
        output = _call(context, Request(context, harness, without_runtime=True))
        output.notes += (
            Note("no write is held for it: that needs the runtime", id) for id in context.before_write_rules
        )
    inventories = {rule.id for rule in context.selection.rules if rule.is_inventory} - output.carried()
    output.notes += (
        Note(f"{NOT_DELIVERED}: an inventory needs the runtime", id) for id in sorted(inventories)
    )
    carried = output.carried()
    for item in context.selection.markdown_items:
        output.notes += losses(item, harness) if item.id in carried else ()
    return output


def _call(context: RenderContext, request: Request) -> HarnessOutput:
    ids = {command.id: request.original_id(command) for command in request.commands}
    output = HarnessOutput(request, [], [], {new: old for new, old in ids.items() if new != old})
    for value in context.plugins[request.harness].render(request):
        if isinstance(value, Note):
            output.notes.append(value)
            continue
        standing = (rule for rule in context.standing_rules if rule.id in value.carries)
        if members := [id for rule in standing for id in rule.member_ids]:
            output.artifacts.append(replace(value, carries=[*value.carries, *members]))
        elif output.original_ids.keys().isdisjoint(value.carries):
            output.artifacts.append(value)
        else:
            output.artifacts.append(replace(value, carries=[ids.get(id, id) for id in value.carries]))
    return output
