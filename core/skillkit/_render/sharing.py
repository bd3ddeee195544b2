"""Harnesses read each other's folders. This drops the copies that would make an item arrive twice."""

from collections.abc import Iterator, Mapping

from skillkit._model.artifacts import Note, id_in
from skillkit._render.context import RenderContext
from skillkit._render.output import HarnessOutput
from skillkit._render.translate import commands_beside


def drop_second_copies(context: RenderContext, outputs: Mapping[str, HarnessOutput]) -> None:
    """Where a harness finds an item among another's files, its own copy and the notes on it go."""
    relied_on: set[tuple[str, str]] = set()
    for harness, output in outputs.items():
        if harness in context.config.own_copies:
            continue
        for other, theirs in outputs.items():
            if other == harness:
                continue
            found = _found_among(context, output, theirs)
            if not found:
                continue
            needed, notes = commands_beside(output.request, other)
            if context.plugins[harness].harness.prefers_own_commands:
                their_names = {command.name for command in theirs.request.commands}
                needed += (command for command in output.request.commands if command.name in their_names)
            found -= {output.request.original_id(command) for command in needed}
            found -= {id for owner, id in relied_on if owner == harness}
            relied_on |= {(other, id) for id in found}
            output.artifacts = [
                a for a in output.artifacts if not (a.carries and found.issuperset(a.carries))
            ]
            output.notes = [note for note in output.notes if output.item_of(note) not in found]
            output.notes += (note for note in notes if id_in(note) in found)
            output.notes += _own_keys_lost(output, found)
            output.shared |= found


def _own_keys_lost(output: HarnessOutput, shared: set[str]) -> Iterator[Note]:
    for rule in output.request.rules:
        if rule.id in shared and rule.is_written_for(output.request.harness):
            cause = "is lost, since a second copy beside another harness's would arrive twice"
            yield from (Note(f"`{key}` {cause}", rule.id) for key in rule.extra)


def _found_among(context: RenderContext, output: HarnessOutput, theirs: HarnessOutput) -> set[str]:
    """The ids that the other's artifacts carry in places that this harness reads.

    If such a place is new and hides a file of the user's, `output` gets a note.
    """
    facts = context.plugins[output.request.harness].harness
    found = set()
    for place in facts.also_reads:
        if context.target != ("user" if place.startswith("~/") else "project"):
            continue
        folder = f"{place.removeprefix('~/')}/"
        ids = {id for a in theirs.artifacts if f"{a.path}/".startswith(folder) for id in a.carries}
        hidden = facts.hides.get(place)
        if ids and hidden and context.files.has(hidden) and not context.files.has(place):
            output.notes.append(Note(f"the new {place} hides {hidden}; move what it holds into {place}"))
        found |= ids
    return found
