"""A plugin for Codex. The format holds neither rules, which the engine brings, nor agents."""

from collections.abc import Iterator

from skillkit import Artifact, File, Note, Request
from skillkit.formats import json_text
from skillkit_codex.mcp import mcp_servers
from skillkit_codex.render import DIALECT, HOOKED_TOOLS, WHOLE_CONTEXT, commands, skills


def render(request: Request) -> Iterator[Artifact | Note]:
    home, package = request.folder, request.package
    plugin = {"name": package.name, "source": {"source": "local", "path": f"./{home}"}}
    yield File(".agents/plugins/marketplace.json", json_text({"name": package.name, "plugins": [plugin]}))
    yield File(f"{home}/.codex-plugin/plugin.json", json_text(package.manifest))
    yield from skills(request)
    yield from commands(request, f"{home}/skills")
    yield from (Note("not delivered: a plugin cannot hold agents", agent.id) for agent in request.agents)
    if request.skills:
        yield Note("a plugin cannot set omit_skill_descriptions = false, so by default only names are listed")
    servers, notes = mcp_servers(request)
    yield from notes
    if servers:
        yield File(f"{home}/.mcp.json", json_text({"mcpServers": servers}))

    runtime = request.runtime(rules=True)
    rules, pieces = runtime.always_on(limit=0)
    if hooks := runtime.nested_hooks(
        "PLUGIN_ROOT", HOOKED_TOOLS, always_on=pieces, with_context=WHOLE_CONTEXT
    ):
        yield from (*runtime.files(DIALECT), rules)
        yield File(f"{home}/hooks/hooks.json", json_text({"hooks": {name: [g] for name, g in hooks.items()}}))
