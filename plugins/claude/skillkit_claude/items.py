"""Agents and commands in Claude Code's terms."""

from collections.abc import Iterable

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


def agent(request: Request, item: Agent) -> Translation:
    def names(tools: Iterable[Tool]) -> tuple[str, list[Note]]:
        if request.target == "package":
            tools = (_in_plugin(request, tool) for tool in tools)
        spelt, notes = tool_names(item, tools, _TOOLS, "mcp__{server}__{tool}")
        return ", ".join(name.removesuffix("__*") for name in spelt), notes

    tools, tool_notes = names(item.tools or ())
    denied, _ = names(tool if tool.name == "mcp" else Tool(tool.name) for tool in item.denied)
    model_id, model_notes = model_name(item, model)
    fields: dict[str, object] = {
        "name": item.name,
        "description": item.description,
        "tools": None if item.tools is None else tools or [],
        "disallowedTools": denied or None,
        "model": model_id,
        "skills": item.skills or None,
    }
    notes = request.unless_overridden(item, tools=tool_notes, model=model_notes)
    if request.target == "package":
        given = request.fields(item, {}, AGENT_KEYS)
        notes += (
            Note(f"`{k}` is ignored in a plugin's agent", item.id) for k in _IGNORED_IN_PLUGINS if k in given
        )
    return Translation(fields, item.body, notes)


def command_body(command: Command) -> str:
    return command.spell(position=lambda n: f"${n - 1}", literal=_escape, shell=True)


def model(wanted: Model) -> str | None:
    return wanted.id if wanted.vendor == "anthropic" else None


def _in_plugin(request: Request, tool: Tool) -> Tool:
    """The names of a plugin's own servers start with the plugin's."""
    is_own = tool.name == "mcp" and tool.detail.partition("/")[0] in request.mcp
    return Tool("mcp", f"plugin_{request.package.name}_{tool.detail}") if is_own else tool


def _escape(text: str) -> str:
    return f"\\{text}" if text[1].isalnum() else text
