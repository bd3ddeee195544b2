"""Skills, agents, commands and MCP servers in Gemini CLI's formats."""

import re
from collections.abc import Iterator

from skillkit import Artifact, Entry, File, Item, Note, Request
from skillkit.formats import toml_text
from skillkit.translate import mcp_fields, model_name, tool_names, without_model

TOOLS = {
    "read": ["read_file"],
    "grep": ["grep_search"],
    "glob": ["glob", "list_directory"],
    "edit": ["replace"],
    "write": ["write_file"],
    "shell": ["run_shell_command"],
    "fetch": ["web_fetch"],
    "websearch": ["google_web_search"],
}


def skills(request: Request) -> Iterator[Artifact | Note]:
    yield from request.skill_files()
    for skill in request.skills:
        if skill.hidden:  # it ignores the flag in SKILL.md, so the skill becomes a command
            key = ("skills", "disabled")
            yield Entry(f"{request.folder}/settings.json", key, skill.name, member=skill.name)
            path = f"{'~/' if request.target == 'user' else ''}{request.path_of(skill)}"
            body = request.body(skill, at=request.path_of(skill))
            yield from _command(request, skill, f"Follow this skill, from `{path}`:\n\n{body}")


def agents(request: Request) -> Iterator[Artifact | Note]:
    for agent in request.agents:
        tools, tool_notes = tool_names(agent, agent.allowed or (), TOOLS, "mcp_{server}_{tool}")
        model, model_notes = model_name(agent, lambda m: m.id if m.id.startswith("gemini") else None)
        fields = {"name": agent.name, "description": agent.description, "model": model}
        limits = {} if agent.allowed is None else {"tools": tools}
        path = f"{request.folder}/agents/{agent.name}.md"
        yield from request.page(agent, path, fields | limits, request.prompt(agent))
        yield from request.unless_overridden(agent, tools=tool_notes, model=model_notes)


def commands(request: Request) -> Iterator[Artifact | Note]:
    for command in request.commands:
        prompt = command.spell(everything="{{args}}", position=lambda n: f"<word {n} of: {{{{args}}}}>")
        prompt = request.body(command, at="GEMINI.md", text=prompt)  # the model follows links from the root
        yield from _command(request, command, prompt)
        yield from (*request.left_out(command), *without_model(command))


def servers(request: Request) -> Iterator[Artifact | Note]:
    for name, server in request.mcp.items():
        fields, _ = mcp_fields(name, server)  # it knows the shell's spelling, so nothing is lost
        native = {"httpUrl" if key == "url" else key: value for key, value in fields.items()}
        yield Entry(f"{request.folder}/settings.json", ("mcpServers", name), native)


def _command(request: Request, item: Item, prompt: str) -> Iterator[Artifact | Note]:
    prompt, defused = re.subn(r"(?<=[!@])\{", " {", prompt)
    fields = request.fields(item, {"description": item.description, "prompt": prompt})
    yield File(f"{request.folder}/commands/{item.name}.toml", toml_text(fields))
    if defused:
        yield Note("`!{` and `@{` got a space, or they would run a command or read a file", item.id)
