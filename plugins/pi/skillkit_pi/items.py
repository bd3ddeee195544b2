"""Agents and commands in Pi's terms."""

import re
from collections.abc import Iterable

from skillkit import Agent, Command, Note, Request, Tool
from skillkit.declarative import Translation
from skillkit.translate import model_name, tool_names

_TOOLS = {
    "read": ["read"],
    "grep": ["grep"],
    "glob": ["find", "ls"],
    "edit": ["edit"],
    "write": ["write"],
    "shell": ["bash"],
    "skill": [],  # Pi loads a skill by reading it
}
# pi-subagents adds every extension's tools unless one extension is named. Ours gives a subagent none.
_NO_OTHER_TOOLS = "ext:skillkit-subagent"
AGENT_KEYS = ("extensions", "exclude_extensions", "thinking", "max_turns", "prompt_mode", "display_name")


def agent(request: Request, item: Agent) -> Translation:
    """In the format that pi-subagents reads, so that either it or our tool can offer the agent."""
    granted = [tool for tool in item.allowed or () if item.tools is not None or tool.name in _TOOLS]
    tools, tool_notes = _pi_names(item, granted)
    denied_mcp = [tool for tool in item.denied if tool.name == "mcp"]
    if item.tools is not None and "extensions" not in request.fields(item, {}, AGENT_KEYS):
        tools.append(_NO_OTHER_TOOLS)
    model, model_notes = model_name(item, lambda m: f"{m.provider}/{m.id}" if m.provider else None)
    fields = {
        "name": item.name,
        "description": item.description,
        "tools": None if item.allowed is None else ", ".join(tools) or "none",
        # For our tool: the list only spells out what a denial leaves, which includes the servers' tools.
        "inherit_mcp": True if item.tools is None and item.denied else None,
        "disallowed_tools": ", ".join(_pi_names(item, denied_mcp)[0]) or None,
        "model": model,
        "skills": ", ".join(item.skills) or None,
    }
    return Translation(
        fields, item.body, request.unless_overridden(item, tools=tool_notes, model=model_notes)
    )


def _pi_names(item: Agent, tools: Iterable[Tool]) -> tuple[list[str], list[Note]]:
    names, notes = tool_names(item, tools, _TOOLS, "mcp__{server}__{tool}")
    return [re.sub(r"[^A-Za-z0-9_*]", "_", name) for name in names], notes


def prompt_template(command: Command) -> str:
    # Pi has no escape, but it fills in a default without reading it again.
    body = command.spell(literal=lambda text: f"${{999:-$}}{text[1:]}")
    # Without a placeholder, Pi would discard what the user typed.
    return body if command.takes_arguments else f"{body}\n$ARGUMENTS\n"
