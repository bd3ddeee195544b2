"""The lines that tell the model of the skills that fit a prompt. Each skill is offered once."""

from __future__ import annotations

from skillkit_runtime.call import Call
from skillkit_runtime.library.cards import Library, shortened

LIMIT = 1100
"""The most characters for one prompt, unless the paths alone are longer."""
_HEADING = "These skills are not listed, and may fit this task. If one does, read its file first:"


def suggestions(call: Call, prompt: str) -> dict[str, str]:
    """By name, the line for each skill that the conversation does not have yet."""
    library = Library(call.managed, call.state)
    matches = library.ranking().suggest(prompt)
    names = [match.name for match in matches if call.memory.first_time(f"skill {match.name}")]
    starts = {name: f"- {name} ({call.display_path(library.skill_file(name))}): " for name in names}
    room = (LIMIT - len(text_of(starts))) // len(names) if names else 0
    return {name: start + shortened(library.description(name), room) for name, start in starts.items()}


def text_of(lines: dict[str, str]) -> str:
    return "\n".join([_HEADING, *lines.values()]) if lines else ""
