"""Agents, commands and MCP servers in OpenCode's terms. It sends unknown keys to the model's API."""

import re
from collections.abc import Iterable
from typing import Any

from skillkit import Agent, Command, McpServer, Model, Note, Request, Tool
from skillkit.translate import mcp_fields, model_name, tool_names

AGENT_KEYS = ("temperature", "top_p", "steps", "hidden")
COMMAND_KEYS = ("subtask",)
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
_JOINER = "\u2060"  # it has no escapes, and this invisible character is all that keeps `$100` as text


def agent(request: Request, item: Agent) -> tuple[dict[str, Any], list[Note]]:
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
    if permission.get("edit") == "allow" and not {Tool("edit"), Tool("write")} <= set(granted):
        tool_notes.append(Note("edit and write are one permission, so the agent has both", item.id))
    model, model_notes = model_name(item, _model)
    fields = {
        "description": item.description,
        "mode": "subagent",
        "model": model,
        "permission": permission or None,
    }
    return fields, request.unless_overridden(item, permission=tool_notes, model=model_notes)


def command(request: Request, item: Command) -> tuple[dict[str, Any], str, list[Note]]:
    """Its settings, its template, and notes."""
    template = item.spell(
        literal=lambda text: f"${_JOINER}{text[1:]}" if text[1].isalnum() else text, shell=True
    )
    template = re.sub(r"(?<=[^\s(])!`", f"!{_JOINER}`", template)  # it would run these too
    model, notes = model_name(item, _model)
    notes = request.unless_overridden(item, model=notes)
    if template.count(_JOINER) > item.body.count(_JOINER):
        notes.append(Note("a word joiner (U+2060) keeps text from being read as a placeholder", item.id))
    return {"description": item.description, "model": model}, template, notes


def mcp_server(name: str, server: McpServer) -> tuple[dict[str, Any], list[Note]]:
    fields, notes = mcp_fields(name, server, "{env:NAME}")
    if server.url:
        return {"type": "remote", **fields}, notes
    environment = {"environment": fields["env"]} if server.env else {}
    return {"type": "local", "command": [fields["command"], *fields.get("args", ())], **environment}, notes


def _model(model: Model) -> str | None:
    """A guessed provider would make the agent fail for a user who has another."""
    return f"{model.provider}/{model.id}" if model.provider else None
