"""A managed install for Cursor."""

from collections.abc import Iterable, Iterator
from importlib.resources import files

from skillkit import Artifact, Command, Entry, File, Note, Request, Runtime
from skillkit.formats import markdown, yaml_text
from skillkit.translate import (
    command_as_skill,
    commands_beside,
    in_words,
    mcp_fields,
    plain_globs,
    without_model,
)
from skillkit_cursor.dialect import EVENTS

DIALECT = files("skillkit_cursor") / "dialect.py"


def managed(request: Request) -> Iterator[Artifact | Note]:
    home, is_user = request.folder, request.target == "user"
    yield from request.skill_files()
    if is_user or request.shared_instructions:
        yield from request.instructions()  # a user's rules live in the settings, which no file can reach
    else:
        yield from always_on_rule(request, f"{home}/rules")
    yield from () if is_user else scoped_rules(request, f"{home}/rules")
    yield from agents(request, f"{home}/agents")  # these hide their namesakes in .claude and .codex
    own_commands, notes = commands_beside(request, "codex")
    yield from (*commands(request, own_commands, f"{home}/skills"), *notes)
    servers, notes = mcp_servers(request)
    yield from (Entry(f"{home}/mcp.json", ("mcpServers", name), fields) for name, fields in servers.items())
    yield from notes

    runtime = request.runtime(rules=is_user)
    if runtime.events:
        yield from runtime.files(DIALECT)
        yield Entry(f"{home}/hooks.json", ("version",), 1, default=True)
        command = runtime.command(*["rules"] * is_user, root_variable="CURSOR_PROJECT_DIR")
        yield from runtime.entries(f"{home}/hooks.json", handlers(runtime, command))


def mcp_servers(request: Request) -> tuple[dict[str, dict[str, object]], list[Note]]:
    servers, all_notes = {}, []
    for name, server in request.mcp.items():
        fields, notes = mcp_fields(name, server, "${env:NAME}")
        servers[name] = fields if server.url else {"type": "stdio", **fields}
        all_notes += notes
    return servers, all_notes


def handlers(runtime: Runtime, command: str) -> dict[str, dict[str, object]]:
    used = {name: event for name, event in EVENTS.items() if event in runtime.events}
    return {name: {"command": command, "timeout": runtime.timeout(event)} for name, event in used.items()}


def always_on_rule(request: Request, folder: str) -> Iterator[File]:
    path = f"{folder}/skillkit-always.mdc"
    if text := request.always_on_text(at=path):
        yield File(path, markdown({"alwaysApply": True}, f"{text}\n"))


def scoped_rules(request: Request, folder: str) -> Iterator[File | Note]:
    for rule in (rule for rule in request.scoped_rules if not rule.is_living):
        path, (globs, notes) = f"{folder}/{rule.name}.mdc", plain_globs(rule)
        fields = request.fields(
            rule, {"description": " ".join(rule.description.split()) or None, "alwaysApply": False}
        )
        # Cursor's spelling is unquoted and comma-separated, which no YAML writer would produce.
        line = ", ".join(str(glob) for glob in fields.pop("globs", globs))
        header = f"globs: {' '.join(line.splitlines())}\n{yaml_text(fields)}"
        yield File(path, f"---\n{header}---\n\n{request.body(rule, at=path)}")
        yield from notes


def agents(request: Request, folder: str) -> Iterator[File | Note]:
    for agent in request.agents:
        frontmatter = {
            "name": agent.name,
            "description": agent.description,
            "readonly": agent.is_read_only or None,
        }
        yield from request.page(
            agent, f"{folder}/{agent.name}.md", frontmatter, request.prompt(agent), keep=["is_background"]
        )
        yield from request.unless_overridden(agent, model=without_model(agent))
        if agent.allowed is not None:
            has = "every tool that only reads" if agent.is_read_only else "all the session's tools"
            yield Note(f"tool limits are not enforced, so the agent has {has}", agent.id)


def commands(request: Request, needed: Iterable[Command], folder: str) -> Iterator[File | Note]:
    """Each is a skill that only the user can call, as Cursor's own migration makes them."""
    for command in needed:
        yield from command_as_skill(request, command, folder, in_words(command))
