"""A managed install for OpenCode."""

from collections.abc import Iterator
from importlib.resources import files

from skillkit import Artifact, Entry, File, Note, Request
from skillkit_opencode import settings

SHIM = files("skillkit_opencode") / "shim.js"
_ALWAYS_ON = ".skillkit/managed/always-on.md"


def managed(request: Request) -> Iterator[Artifact | Note]:
    home = request.folder
    yield from request.skill_files()
    for agent in request.agents:
        fields, notes = settings.agent(request, agent)
        yield from request.page(
            agent, f"{home}/agents/{agent.name}.md", fields, request.prompt(agent), keep=settings.AGENT_KEYS
        )
        yield from notes
    for command in request.commands:
        fields, template, notes = settings.command(request, command)
        yield from request.page(
            command, f"{home}/commands/{command.name}.md", fields, template, keep=settings.COMMAND_KEYS
        )
        yield from notes

    has_jsonc = request.files.has(f"{home}/opencode.jsonc") and not request.files.has(f"{home}/opencode.json")
    config = f"{home}/opencode.json{'c' * has_jsonc}"
    configured = list(_configured(request, config))
    if any(isinstance(value, Entry) for value in configured):
        # OpenCode would add this itself, and an uninstall could then not take the file away.
        yield Entry(config, ("$schema",), "https://opencode.ai/config.json", default=True)
    yield from configured

    runtime = request.runtime(rules=True)
    if runtime.events or runtime.has_rule_commands:
        yield from runtime.files()
        yield runtime.shim(SHIM, f"{home}/plugins/skillkit.js")


def _configured(request: Request, config: str) -> Iterator[Artifact | Note]:
    if request.shared_instructions:
        yield from request.instructions()
    elif text := request.always_on_text(at=_ALWAYS_ON):
        yield File(_ALWAYS_ON, f"{text}\n")
        path = f"~/{_ALWAYS_ON}" if request.target == "user" else _ALWAYS_ON
        yield Entry(config, ("instructions",), path, member=path)
    for skill in request.skills:
        if skill.hidden:  # it ignores the flag in SKILL.md
            yield Entry(config, ("permission", "skill", skill.name), "deny", default=True)
    for name, server in request.mcp.items():
        fields, notes = settings.mcp_server(name, server)
        yield Entry(config, ("mcp", name), fields)
        if settings.needs_empty_file(fields):
            yield File(f"{request.folder}/{settings.EMPTY_FILE}", "")
        yield from notes
