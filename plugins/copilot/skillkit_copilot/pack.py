"""A plugin for Copilot. The format holds no rules, so the engine brings them."""

from collections.abc import Iterator

from skillkit import Artifact, File, Note, Request
from skillkit.formats import json_text
from skillkit.translate import typed_mcp_servers
from skillkit_copilot.dialect import CONTEXT_LIMIT
from skillkit_copilot.native import plugin_id
from skillkit_copilot.render import DIALECT, agents, commands, handler, handlers

_ROOT = "COPILOT_PLUGIN_ROOT"


def render(request: Request) -> Iterator[Artifact | Note]:
    home, package = request.folder, request.package
    marketplace = {**package.marketplace(home), "name": plugin_id(package.name).partition("@")[2]}
    yield File(".github/plugin/marketplace.json", json_text(marketplace))
    yield File(f"{home}/plugin.json", json_text(package.manifest))
    yield from request.skill_files()
    yield from agents(request, f"{home}/agents")
    yield from commands(request, request.commands, f"{home}/skills")
    if request.mcp:
        yield File(f"{home}/.mcp.json", json_text({"mcpServers": typed_mcp_servers(request)}))

    runtime = request.runtime(rules=True)
    hooks = handlers(runtime, _ROOT)
    rules, pieces = runtime.always_on(CONTEXT_LIMIT)
    for name in ("sessionStart", "subagentStart") if pieces else ():
        hooks.setdefault(name, []).extend(handler(runtime, _ROOT, name, piece) for piece in pieces)
    if hooks:
        yield from (*runtime.files(DIALECT), rules)
        yield File(f"{home}/hooks/hooks.json", json_text({"version": 1, "hooks": hooks}))
