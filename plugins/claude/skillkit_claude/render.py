"""A managed install for Claude Code."""

import posixpath
from collections.abc import Iterator
from importlib.resources import files

from skillkit import Agent, Artifact, Block, Command, Entry, File, Link, Model, Note, Request, Tool
from skillkit.translate import model_name, plain_globs, tool_names, typed_mcp_servers
from skillkit_claude.listing import make_room

DIALECT = files("skillkit_claude") / "dialect.py"
HOOKED_TOOLS = "Read|Write|Edit|MultiEdit|NotebookEdit|Bash|Skill"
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
_AGENT_KEYS = (
    "color",
    "permissionMode",
    "maxTurns",
    "mcpServers",
    "hooks",
    "memory",
    "background",
    "effort",
    "isolation",
)
_COMMAND_KEYS = ("allowed-tools", "context", "effort", "hooks", "arguments")


def managed(request: Request) -> Iterator[Artifact | Note]:
    home = request.folder
    yield from request.skill_files()
    for skill in request.skills:
        yield Link(f"{home}/skills/{skill.name}", posixpath.dirname(request.path_of(skill)))
    yield from make_room(request)
    yield from _instructions(request)
    yield from _scoped_rules(request)
    yield from agents_and_commands(request, home)

    user_config = ".claude.json" if home == ".claude" else f"{home}/.claude.json"
    for name, server in typed_mcp_servers(request).items():
        yield Entry(user_config if request.target == "user" else ".mcp.json", ("mcpServers", name), server)

    runtime = request.runtime(rules=False)
    if runtime.events or runtime.has_rule_commands:
        yield from runtime.files(DIALECT)
        hooks = runtime.nested_hooks("CLAUDE_PROJECT_DIR", HOOKED_TOOLS)
        yield from runtime.entries(f"{home}/settings.json", hooks)


def agents_and_commands(request: Request, home: str) -> Iterator[File | Note]:
    for agent in request.agents:
        yield from _agent(request, agent, f"{home}/agents/{agent.name}.md")
    for command in request.commands:
        yield from _command(request, command, f"{home}/commands/{command.name}.md")


def _instructions(request: Request) -> Iterator[Artifact | Note]:
    own = f"{request.folder}/CLAUDE.md"
    if request.target == "user":
        # Not ~/.claude/CLAUDE.md, which other harnesses fall back on.
        path = f"{request.folder}/rules/skillkit-always.md"
        if text := request.always_on_text(at=path):
            yield File(path, f"{text}\n")
        return
    user = request.files
    has_team_file = user.has("CLAUDE.md") or user.has(own)
    if has_team_file or not (user.has("CLAUDE.local.md") or user.manages(own, "import")):
        yield from request.instructions(own)
    elif text := request.always_on_text(at="AGENTS.md"):
        # One person's CLAUDE.local.md hides AGENTS.md. An import is right with or without that file,
        # so it stays once written, and the whole team's output is the same.
        yield from (Block("AGENTS.md", "rules", text), Block(own, "import", "@../AGENTS.md"))


def _scoped_rules(request: Request) -> Iterator[File | Note]:
    """Real files, since linked ones are lost when it starts in a subfolder."""
    for rule in (rule for rule in request.scoped_rules if not rule.is_living):
        globs, notes = plain_globs(rule)
        yield from (*request.page(rule, f"{request.folder}/rules/{rule.name}.md", {"paths": globs}), *notes)


def _agent(request: Request, agent: Agent, path: str) -> Iterator[File | Note]:
    def names(tools: tuple[Tool, ...]) -> tuple[list[str], list[Note]]:
        if request.target == "package":
            tools = tuple(_in_plugin(request, tool) for tool in tools)
        spelt, notes = tool_names(agent, tools, _TOOLS, "mcp__{server}__{tool}")
        return [name.removesuffix("__*") for name in spelt], notes

    tools, tool_notes = names(agent.tools or ())
    denied, _ = names(tuple(tool if tool.name == "mcp" else Tool(tool.name) for tool in agent.denied))
    model, model_notes = model_name(agent, _model)
    frontmatter: dict[str, object] = {
        "name": agent.name,
        "description": agent.description,
        "tools": None if agent.tools is None else ", ".join(tools) or [],
        "disallowedTools": ", ".join(denied) or None,
        "model": model,
        "skills": agent.skills or None,
    }
    yield from request.page(agent, path, frontmatter, keep=_AGENT_KEYS)
    yield from request.unless_overridden(agent, tools=tool_notes, model=model_notes)


def _in_plugin(request: Request, tool: Tool) -> Tool:
    """A plugin's own servers bear its name."""
    is_own = tool.name == "mcp" and tool.detail.partition("/")[0] in request.mcp
    return Tool("mcp", f"plugin_{request.package.name}_{tool.detail}") if is_own else tool


def _command(request: Request, command: Command, path: str) -> Iterator[File | Note]:
    frontmatter = {
        "description": command.description,
        "argument-hint": command.argument_hint or None,
        "disable-model-invocation": True,
    }
    body = command.spell(position=lambda n: f"${n - 1}", literal=_escape, shell=True)
    model, notes = model_name(command, _model)
    yield from request.page(command, path, frontmatter | {"model": model}, body, keep=_COMMAND_KEYS)
    yield from request.unless_overridden(command, model=notes)


def _escape(text: str) -> str:
    return f"\\{text}" if text[1].isalnum() else text


def _model(model: Model) -> str | None:
    return model.id if model.vendor == "anthropic" else None
