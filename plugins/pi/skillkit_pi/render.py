"""A managed install for Pi."""

from collections.abc import Iterator
from importlib.resources import files
from typing import Any

from skillkit import Artifact, Entry, File, McpServer, Note, Request, Runtime
from skillkit.translate import mcp_fields, model_name, references, tool_names, without_model
from skillkit_pi.maintainer import GUARD

CONTEXT_FILES = ("AGENTS.override.md", "AGENTS.md", "CLAUDE.md")
EXTENSIONS = files("skillkit_pi") / "extensions"
_ALWAYS_ON = ".skillkit/managed/pi/always-on.md"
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
_AGENT_KEYS = ("extensions", "exclude_extensions", "thinking", "max_turns", "prompt_mode", "display_name")


def managed(request: Request) -> Iterator[Artifact | Note]:
    home = request.folder
    yield from request.skill_files()
    own_text = ""
    if request.target == "user":
        paths = [f"{home}/{name}" for name in CONTEXT_FILES]
        yield from request.instructions(next(filter(request.files.has, paths), f"{home}/AGENTS.md"))
    elif request.shared_instructions:
        yield from request.instructions()
    elif own_text := request.always_on_text(at="AGENTS.md"):
        yield File(_ALWAYS_ON, f"{own_text}\n")
    yield from agents(request, f"{home}/agents")
    yield from prompts(request, f"{home}/prompts")
    for name, server in request.mcp.items():
        fields, notes = mcp_server(name, server)
        yield Entry(f"{home}/mcp.json", ("mcpServers", name), fields)
        yield from notes

    runtime = request.runtime(rules=True)
    parts = runtime.parts | ({"guidance"} if own_text else set())
    if runtime.has_rule_commands:
        parts |= {"rules"}
        yield runtime.shim(EXTENSIONS / "maintainer.js", GUARD)
    if parts:
        yield from runtime.files()
    for part in sorted(parts):
        yield from extension(runtime, part, f"{home}/extensions")
    if request.agents:
        yield from extension(runtime, "subagent", f"{home}/extensions")


def extension(runtime: Runtime, part: str, folder: str) -> Iterator[File]:
    """Each is whole in its own folder, so that an agent's `extensions:` can name it alone."""
    yield runtime.shim(EXTENSIONS / f"{part}.js", f"{folder}/skillkit-{part}/index.js")
    if part in ("guidance", "guards"):
        yield runtime.shim(EXTENSIONS / "engine.js", f"{folder}/skillkit-{part}/engine.js")


def agents(request: Request, folder: str) -> Iterator[File | Note]:
    """In the format that pi-subagents reads, so that either it or our tool can offer them."""
    for agent in request.agents:
        granted = [tool for tool in agent.allowed or () if agent.tools is not None or tool.name in _TOOLS]
        tools, tool_notes = tool_names(agent, granted, _TOOLS)
        if agent.tools is not None and "extensions" not in request.fields(agent, {}, _AGENT_KEYS):
            tools.append(_NO_OTHER_TOOLS)
        model, model_notes = model_name(agent, lambda m: f"{m.provider}/{m.id}" if m.provider else None)
        frontmatter = {
            "name": agent.name,
            "description": agent.description,
            "tools": None if agent.allowed is None else ", ".join(tools) or "none",
            "model": model,
            "skills": ", ".join(agent.skills) or None,
        }
        yield from request.page(agent, f"{folder}/{agent.name}.md", frontmatter, keep=_AGENT_KEYS)
        yield from request.unless_overridden(agent, tools=tool_notes, model=model_notes)


def prompts(request: Request, folder: str) -> Iterator[File | Note]:
    for command in request.commands:
        # Pi has no escape, but it fills in a default without reading it again.
        body = command.spell(literal=lambda text: f"${{999:-$}}{text[1:]}")
        if not command.takes_arguments:
            body += "\n$ARGUMENTS\n"  # or Pi would discard what the user typed
        frontmatter = {"description": command.description, "argument-hint": command.argument_hint or None}
        yield from request.page(command, f"{folder}/{command.name}.md", frontmatter, body)
        yield from without_model(command)


def mcp_server(name: str, server: McpServer) -> tuple[dict[str, Any], list[Note]]:
    fields, notes = mcp_fields(name, server, "${NAME}", literal=_escape)
    plain, _ = mcp_fields(name, server, "${NAME}")
    fields |= {key: plain[key] for key in ("command", "args", "url") if key in plain}
    if any(any(references(text)) for text in (server.command, server.url, *server.args)):
        notes.append(Note("variables are filled in only in `env` and `headers`", f"mcp/{name}"))
    return fields | {"exposure": "direct"}, notes


def _escape(text: str) -> str:
    """Pi would expand `$NAME`, and run a value that starts with `!`."""
    return text.replace("$", "$$").replace("!", "$!")
