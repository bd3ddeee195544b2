"""Agents and commands in Claude Code's terms."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from skillkit import Agent, Command, Model, Note, Request, Tool
from skillkit.declarative import Translation
from skillkit.translate import model_name, tool_names

_IGNORED_IN_PLUGINS = ("hooks", "mcpServers", "permissionMode")
AGENT_KEYS = (*_IGNORED_IN_PLUGINS, "color", "maxTurns", "memory", "background", "effort", "isolation")
_TOOLS = {
    "read": ["Read"],
    "grep": ["Grep"],
    "glob": ["Glob"],
    "edit": ["Edit", "NotebookEdit"],
    "write": ["Write"],
    "shell": ["Bash"],
    "fetch": ["WebFetch"],
    "websearch": ["WebSearch"],
    "agent": ["Agent"],
    "todo": ["TodoWrite", "TaskCreate", "TaskGet", "TaskList", "TaskUpdate"],
    "skill": ["Skill"],
}
_NOTEBOOK_EDIT = Tool("edit", "*.ipynb")
_OWN_TOOL = re.compile(r"(?:[A-Z][a-z]+){2,}|LSP|Monitor")
"""Names that look like Claude Code's own tools. It passes over one that it does not know."""


def agent(request: Request, item: Agent) -> Translation:
    tools, tool_notes = _tool_list(request, item, item.tools or ())
    model_id, model_notes = model_name(item, model)
    fields: dict[str, object] = {
        "name": item.name,
        "description": item.description,
        "tools": None if item.tools is None else tools or [],
        "disallowedTools": _denied(request, item),
        "model": model_id,
        "skills": item.skills or None,
    }
    notes = request.unless_overridden(item, tools=tool_notes, model=model_notes)
    return Translation(fields, item.body, [*notes, *_ignored_keys(request, item)])


def agent_at_home(request: Request, item: Agent, written: Translation) -> Translation:
    fields = dict(written.fields)
    fields.setdefault("disallowedTools", _denied(request, item))  # for a limit in another spelling
    if request.target == "package":
        for key in ("tools", "disallowedTools"):
            fields[key] = _with_plugin_servers(request, fields.get(key))
    return replace(written, fields=fields, notes=_ignored_keys(request, item))


def _tool_list(request: Request, item: Agent, tools: Iterable[Tool]) -> tuple[str, list[Note]]:
    own, neutral = [], []
    for tool in tools:
        if tool == _NOTEBOOK_EDIT:
            own.append("NotebookEdit")
        elif tool.name == "unknown" and _OWN_TOOL.fullmatch(tool.detail):
            own.append(tool.detail)
        else:
            neutral.append(tool)
    spelt, notes = tool_names(item, neutral, _TOOLS, "mcp__{server}__{tool}")
    names = ", ".join(dict.fromkeys(name.removesuffix("__*") for name in (*spelt, *own)))
    if request.target == "package":
        names = _with_plugin_servers(request, names)
    return names, notes


def _denied(request: Request, item: Agent) -> str | None:
    """A pattern cannot be denied alone, so its whole tool is."""
    exact = ("mcp", "unknown")
    tools = (
        tool if tool.name in exact or tool == _NOTEBOOK_EDIT else Tool(tool.name) for tool in item.denied
    )
    return _tool_list(request, item, tools)[0] or None


def _ignored_keys(request: Request, item: Agent) -> list[Note]:
    given = request.fields(item, {}, AGENT_KEYS) if request.target == "package" else {}
    return [
        Note(f"`{key}` is ignored in a plugin's agent", item.id)
        for key in _IGNORED_IN_PLUGINS
        if key in given
    ]


def command_body(command: Command) -> str:
    return command.spell(position=lambda n: f"${n - 1}", literal=_escape, shell=True)


def model(wanted: Model) -> str | None:
    return wanted.id if wanted.vendor == "anthropic" else None


def _with_plugin_servers(request: Request, names: Any) -> Any:
    """The names of a plugin's own servers start with the plugin's. `names` is a text or a list."""
    if isinstance(names, list):
        return [_with_plugin_servers(request, name) for name in names]
    if isinstance(names, str):
        for server in request.mcp:
            prefixed = f"mcp__plugin_{request.package.name}_{server}"
            names = re.sub(rf"\bmcp__{re.escape(server)}(?=__|[\s,]|$)", prefixed, names)
    return names


def _escape(text: str) -> str:
    return f"\\{text}" if text[1].isalnum() else text
