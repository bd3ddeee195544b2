"""A managed install for Copilot."""

import posixpath
from collections.abc import Iterable, Iterator
from importlib.resources import files

from skillkit import Agent, Artifact, Command, Entry, File, Link, Note, Request, Runtime
from skillkit.formats import json_text
from skillkit.translate import (
    command_as_skill,
    commands_beside,
    plain_globs,
    tool_names,
    typed_mcp_servers,
    without_model,
)
from skillkit_copilot import maintainer
from skillkit_copilot.dialect import EVENTS, PROCESS_VARIABLE

DIALECT = files("skillkit_copilot") / "dialect.py"
_TOOLS = {
    "read": ["read"],
    "grep": ["search"],
    "glob": ["search"],
    "edit": ["edit"],
    "write": ["edit"],
    "shell": ["execute"],
    "fetch": ["web_fetch"],
    "websearch": ["web_search"],
    "agent": ["agent"],
    "todo": ["todo"],
    "skill": ["skill"],
}


def managed(request: Request) -> Iterator[Artifact | Note]:
    home = request.folder
    reads_claude = request.target == "project" and "claude" in request.harnesses
    yield from request.skill_files()
    if request.target == "user":  # with COPILOT_HOME set, it does not look in ~/.agents/skills
        for skill in request.skills:
            yield Link(f"{home}/skills/{skill.name}", posixpath.dirname(request.path_of(skill)))
    yield from request.instructions(f"{home}/copilot-instructions.md")
    if not reads_claude:  # a rule in both folders would come twice
        yield from _scoped_rules(request, f"{home}/instructions")
    # An agent here hides its namesake in .claude/agents, whose model Copilot would send on untranslated.
    yield from agents(request, f"{home}/agents")
    own_commands, notes = commands_beside(request, "claude" if reads_claude else None)
    yield from (*commands(request, own_commands, f"{home}/skills"), *notes)
    yield from _mcp(request, reads_claude)

    runtime = request.runtime(rules=True)
    if runtime.events or runtime.has_rule_commands:
        yield from runtime.files(DIALECT)
    if runtime.has_rule_commands:
        yield from maintainer.guard_plugin()
    if runtime.events:
        hooks = handlers(runtime, "COPILOT_PROJECT_DIR")
        yield File(f"{home}/hooks/skillkit.json", json_text({"version": 1, "hooks": hooks}))


def agents(request: Request, folder: str) -> Iterator[File | Note]:
    for agent in request.agents:
        tools, tool_notes = tool_names(agent, agent.allowed or (), _TOOLS, "{server}/{tool}")
        frontmatter = {
            "name": agent.name,
            "description": agent.description,
            "tools": None if agent.allowed is None else tools,
            "include-custom-instructions": True,  # or a delegated agent gets no universal rules
        }
        path = f"{folder}/{agent.name}.agent.md"
        yield from request.page(
            agent, path, frontmatter, request.prompt(agent), keep=("handoffs", "target", "user-invocable")
        )
        tool_notes += _widening(agent)
        yield from request.unless_overridden(agent, tools=tool_notes, model=without_model(agent))


def commands(request: Request, needed: Iterable[Command], folder: str) -> Iterator[File | Note]:
    """The CLI ignores prompt files, so each is a skill that only the user can call."""
    for command in needed:
        body = command.spell(
            position=lambda n: f"${n - 1}", literal=lambda text: f"\\{text}" if text[1].isalnum() else text
        )
        hint = {"argument-hint": command.argument_hint or None}
        yield from command_as_skill(request, command, folder, body, hint)


def handlers(runtime: Runtime, root_variable: str) -> dict[str, list[dict[str, object]]]:
    used = [name for name, event in EVENTS.items() if event in runtime.events]
    return {name: [handler(runtime, root_variable, name)] for name in used}


def handler(runtime: Runtime, root_variable: str, name: str, *arguments: str) -> dict[str, object]:
    command = runtime.command(name, *arguments, root_variable=root_variable)
    return {
        "type": "command",
        "bash": f"export {PROCESS_VARIABLE}=$PPID; {command}",
        "powershell": runtime.powershell(name, *arguments, root_variable=root_variable),
        "timeoutSec": runtime.timeout(EVENTS[name]),
    }


def _scoped_rules(request: Request, folder: str) -> Iterator[File | Note]:
    for rule in (rule for rule in request.scoped_rules if not rule.is_living):
        globs, notes = plain_globs(rule)
        frontmatter = {"description": rule.description or None, "applyTo": ",".join(globs)}
        yield from (*request.page(rule, f"{folder}/{rule.name}.instructions.md", frontmatter), *notes)


def _widening(agent: Agent) -> Iterator[Note]:
    granted = {tool.name for tool in agent.allowed or () if not tool.detail}
    for pair in ({"edit", "write"}, {"grep", "glob"}):
        if len(granted & pair) == 1:
            yield Note(f"{' and '.join(sorted(pair))} are one permission, so the agent has both", agent.id)


def _mcp(request: Request, reads_claude: bool) -> Iterator[Entry | Note]:
    # When .mcp.json exists, Copilot ignores .github/mcp.json entirely.
    has_root_file = request.files.has(".mcp.json")
    path = ".mcp.json" if reads_claude or has_root_file else ".github/mcp.json"
    if request.target == "user":
        path = f"{request.folder}/mcp-config.json"
    elif request.mcp and reads_claude and not has_root_file and request.files.has(".github/mcp.json"):
        yield Note("the new .mcp.json hides .github/mcp.json; move your servers from there into .mcp.json")
    for name, server in typed_mcp_servers(request).items():
        yield Entry(path, ("mcpServers", name), server)
