"""A plugin for Cursor, the one format that holds rules."""

from collections.abc import Iterator

from skillkit import Artifact, File, Note, Request
from skillkit.formats import json_text
from skillkit_cursor import render as parts


def render(request: Request) -> Iterator[Artifact | Note]:
    home, package = request.folder, request.package
    yield File(".cursor-plugin/marketplace.json", json_text(package.marketplace(home)))
    yield File(f"{home}/.cursor-plugin/plugin.json", json_text(package.manifest))
    yield from request.skill_files()
    for rule in request.rules:
        if not rule.globs and not rule.is_inventory:
            fields = {"description": " ".join(rule.description.split()) or rule.name}
            yield from request.page(
                rule, f"{home}/rules/{rule.name}.mdc", fields | {"alwaysApply": not rule.on_request}
            )
    yield from parts.scoped_rules(request, f"{home}/rules")
    yield from parts.agents(request, f"{home}/agents")
    yield from parts.commands(request, request.commands, f"{home}/skills")
    servers, notes = parts.mcp_servers(request)
    yield from notes
    if servers:
        yield File(f"{home}/mcp.json", json_text({"mcpServers": servers}))
    yield Note("only the hooks can stand down beside a managed install, so use one or the other")

    runtime = request.runtime(rules=False)
    if runtime.events:
        yield from runtime.files(parts.DIALECT)
        handlers = parts.handlers(runtime, runtime.command(root_variable="CURSOR_PLUGIN_ROOT"))
        hooks = {name: [handler] for name, handler in handlers.items()}
        yield File(f"{home}/hooks/hooks.json", json_text({"version": 1, "hooks": hooks}))
