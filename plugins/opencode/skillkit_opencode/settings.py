"""Agents and commands in OpenCode's terms. It sends unknown keys to the model's API."""

import re
from collections.abc import Iterable
from typing import Any

from skillkit import Agent, Command, Model, Note, Request, Tool
from skillkit.declarative import Agents, Commands, Translation
from skillkit.translate import model_name, tool_names

_PERMISSIONS = {
    "read": ["read"],
    "grep": ["grep"],
    "glob": ["glob", "list"],
    "edit": ["edit"],
    "write": ["edit"],
    "shell": ["bash"],
    "fetch": ["webfetch"],
    "websearch": ["websearch"],
    "agent": ["task"],
    "todo": ["todowrite"],
    "skill": ["skill"],
}
# OpenCode's own defaults, which a plain `allow` would override.
_READING = {"*": "allow", "*.env": "ask", "*.env.*": "ask", "*.env.example": "allow"}

# OpenCode has no escapes. So text that it would expand is split by something that expands, later, to nothing.
_NOTHING_IN_TEMPLATE = "!` `"  # the output of a blank shell command
_UNUSED_POSITION = "$999"  # the highest position takes all the remaining arguments
_SHELL_MARK = re.compile(r"(?P<expansion>(?<![^\s(])!`[^`]+`)|!(?=`)")
_SPLIT = "\0"  # marks where `_NOTHING_IN_TEMPLATE` is to go


def agent(request: Request, item: Agent) -> Translation:
    def permissions(tools: Iterable[Tool]) -> tuple[list[str], list[Note]]:
        return tool_names(item, tools, _PERMISSIONS, "{server}_{tool}")

    granted = item.tools or ()
    patterns = [tool for tool in granted if tool.name == "shell" and tool.detail]
    allowed, tool_notes = permissions(tool for tool in granted if tool not in patterns)
    denied, _ = permissions(tool if tool.name == "mcp" else Tool(tool.name) for tool in item.denied)
    permission: dict[str, Any] = {} if item.tools is None else {"*": "deny"}  # the last match wins
    if patterns:
        permission["bash"] = {"*": "deny"} | {tool.detail.replace(":*", " *"): "allow" for tool in patterns}
    permission |= dict.fromkeys(allowed, "allow") | dict.fromkeys(denied, "deny")
    if permission.get("read") == "allow":
        permission["read"] = _READING
    if permission.get("skill") == "allow":
        permission["skill"] = {"*": "allow"} | {
            skill.name: "deny" for skill in request.skills if skill.hidden
        }
    if permission.get("edit") == "allow" and not {Tool("edit"), Tool("write")} <= set(granted):
        tool_notes.append(Note("edit and write are one permission, so the agent has both", item.id))
    if any(permission.get(name, "deny") != "deny" for name in ("bash", "edit")):
        tool_notes.append(
            Note("its listed tools run unasked, whatever `permission` says in the config", item.id)
        )
    model, model_notes = model_name(item, _model)
    fields = {
        "description": item.description,
        "mode": "subagent",
        "model": model,
        "permission": permission or None,
    }
    notes = request.unless_overridden(item, permission=tool_notes, model=model_notes)
    return Translation(fields, request.prompt(item), notes)


def command(request: Request, item: Command) -> Translation:
    template, notes = _template(item)
    model, model_notes = model_name(item, _model)
    notes += request.unless_overridden(item, model=model_notes)
    return Translation({"description": item.description, "model": model}, template, notes)


def _template(item: Command) -> tuple[str, list[Note]]:
    notes = []

    def protect(mark: re.Match[str]) -> str:
        if not mark["expansion"]:
            return f"!{_SPLIT}"  # as in `done!`, which it would take for the start of an expansion
        if _SPLIT in mark[0]:
            notes.append(Note("`$` and a number cannot stay text inside a shell expansion", item.id))
        return mark[0].replace(_SPLIT, "")

    text = item.spell(literal=lambda text: f"${_SPLIT}{text[1:]}" if text[1].isalnum() else text, shell=True)
    template = _SHELL_MARK.sub(protect, text).replace(_SPLIT, _NOTHING_IN_TEMPLATE)
    if re.search(r"\$\d", template):
        template = f"{template.rstrip()}\n{_UNUSED_POSITION}\n"
    return template, notes


def _model(model: Model) -> str | None:
    """A guessed provider would make the agent fail for a user who has another."""
    return f"{model.provider}/{model.id}" if model.provider else None


AGENTS = Agents(
    "{folder}/agents/{name}.md", translate=agent, keep=("temperature", "top_p", "steps", "hidden")
)
COMMANDS = Commands("{folder}/commands/{name}.md", translate=command, keep=("subtask",))
