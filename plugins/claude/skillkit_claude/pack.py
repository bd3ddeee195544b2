"""A plugin for Claude Code. The format holds no rules, so the engine brings them."""

from collections.abc import Iterator

from skillkit import Artifact, File, Note, Request
from skillkit.formats import json_text
from skillkit.translate import typed_mcp_servers
from skillkit_claude.dialect import CONTEXT_LIMIT
from skillkit_claude.render import DIALECT, HOOKED_TOOLS, agents_and_commands

_IGNORED_IN_AGENTS = ("hooks", "mcpServers", "permissionMode")


def render(request: Request) -> Iterator[Artifact | Note]:
    home, package = request.folder, request.package
    marketplace = {**package.marketplace(home), "description": package.description}
    yield File(".claude-plugin/marketplace.json", json_text(marketplace))
    yield File(f"{home}/.claude-plugin/plugin.json", json_text(package.manifest))
    yield from request.skill_files()
    yield from agents_and_commands(request, home)
    for agent in request.agents:
        fields = request.fields(agent, {}, _IGNORED_IN_AGENTS)
        yield from (
            Note(f"`{k}` is ignored in a plugin's agent", agent.id) for k in _IGNORED_IN_AGENTS if k in fields
        )
    if request.mcp:
        yield File(f"{home}/.mcp.json", json_text({"mcpServers": typed_mcp_servers(request)}))

    runtime = request.runtime(rules=True)
    rules, pieces = runtime.always_on(CONTEXT_LIMIT)
    if hooks := runtime.nested_hooks("CLAUDE_PLUGIN_ROOT", HOOKED_TOOLS, always_on=pieces):
        yield from (*runtime.files(DIALECT), rules)
        yield File(f"{home}/hooks/hooks.json", json_text({"hooks": {name: [g] for name, g in hooks.items()}}))
