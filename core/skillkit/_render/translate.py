"""Translations that several harnesses need, each with its own table or spelling."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from skillkit._model.artifacts import RENAMED_COMMAND, File, Note, renamed_note
from skillkit._model.items import Agent, Command, Item, Rule
from skillkit._model.models import Model
from skillkit._model.tools import Tool
from skillkit._render.request import Request

_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth".split()  # noqa: SIM905


def tool_names(
    agent: Agent, tools: Iterable[Tool], table: Mapping[str, Sequence[str]], mcp: str = ""
) -> tuple[list[str], list[Note]]:
    """Native names for `tools`. What has none is dropped, which can only narrow the agent.

    `mcp` spells an MCP tool from `{server}` and `{tool}`. A tool that is limited by a pattern is dropped too.
    """
    names: list[str] = []
    notes = []
    tools = list(tools)
    for tool in tools:
        if tool.name == "mcp" and mcp:
            server, _, name = tool.detail.partition("/")
            names.append(mcp.format(server=server, tool=name))
        elif tool.name in table and not tool.detail:
            names += table[tool.name]
        elif not (tool.name in table and Tool(tool.name) in tools):  # or the whole tool is granted anyway
            notes.append(Note(f"the tool `{tool}` has no equivalent and is not granted", agent.id))
    return list(dict.fromkeys(names)), notes


def model_name(item: Agent | Command, spell: Callable[[Model], str | None]) -> tuple[str | None, list[Note]]:
    """The first of the item's models that `spell` has a name for."""
    name = next(filter(None, map(spell, item.models)), None)
    return name, [] if name else without_model(item)


def without_model(item: Agent | Command) -> list[Note]:
    """What to say of an item that is delivered without the model that it asks for."""
    return (
        [Note("the model has no sure equivalent, so the session's is used", item.id)] if item.models else []
    )


def in_words(command: Command) -> str:
    """A command's body for a harness that fills no placeholders."""
    return command.spell(
        everything="<the arguments in the user's message>",
        position=lambda n: f"<the {_ORDINALS[n - 1]} argument in the user's message>",
    )


def braced_prompt(command: Command) -> tuple[str, list[Note]]:
    """A command's body for a harness whose only placeholder is `{{args}}`."""
    body = command.spell(
        everything="{{args}}", position=lambda n: f"<the {_ORDINALS[n - 1]} argument in: {{{{args}}}}>"
    )
    return without_expansions(command, body)


def without_expansions(item: Item, text: str) -> tuple[str, list[Note]]:
    """`text` for a harness that would run `!{command}` and read `@{file}`."""
    text, count = re.subn(r"(?<=[!@])\{", " {", text)
    note = Note("`!{` and `@{` got a space, or they would run a command or read a file", item.id)
    return text, [note] if count else []


def command_as_skill(
    request: Request, command: Command, folder: str, body: str, fields: Mapping[str, Any] | None = None
) -> Iterator[File | Note]:
    """For a harness without commands: a skill in `folder` that only the user can call."""
    about = {"name": command.name, "description": command.description, **(fields or {})}
    path = f"{folder}/{command.name}/SKILL.md"
    yield from request.page(command, path, about | {"disable-model-invocation": True}, body)
    yield from without_model(command)


def plain_globs(rule: Rule) -> tuple[list[str], list[Note]]:
    """A rule's globs for a harness that knows no exclusions and no leading slash."""
    globs = [glob.lstrip("/") for glob in rule.globs if not glob.startswith("!")]
    notes = [Note("an excluding glob is ignored", rule.id)] if len(globs) < len(rule.globs) else []
    return globs, notes


def commands_beside(request: Request, other: str | None) -> tuple[list[Command], list[Note]]:
    """For a harness that also reads the commands of `other`: those that it still needs its own copy of.

    The core does this by itself for a harness that declares `also_reads`.
    """
    peer = request.peer(other) if other else None
    if peer is None:
        return list(request.commands), []
    needed, notes = [], []
    for mine, theirs in zip(request.commands, peer.commands, strict=True):
        original_id = request.original_id(mine)
        is_untranslated = mine.is_written_for(request.harness) or mine.is_written_for(peer.harness)
        if mine.id == original_id != theirs.id:
            notes.append(renamed_note(RENAMED_COMMAND, original_id, theirs.name))
        elif mine.name != theirs.name or request.harness in mine.overrides or is_untranslated:
            needed.append(mine)
    return needed, notes
