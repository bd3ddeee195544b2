"""A managed install for Codex."""

import posixpath
from collections.abc import Iterator
from importlib.resources import files

import yaml

from skillkit import Agent, Artifact, Entry, File, Note, Request, Skill
from skillkit.formats import toml_text, yaml_text
from skillkit.translate import command_as_skill, in_words, model_name
from skillkit_codex.listing import make_room
from skillkit_codex.mcp import mcp_servers

DIALECT = files("skillkit_codex") / "dialect.py"
HOOKED_TOOLS = "Bash|apply_patch"
WHOLE_CONTEXT = {"additionalContextLimit": 0}  # or Codex cuts the middle out of a long rule
_POLICY_FILE = "agents/openai.yaml"
_EXPLICIT_ONLY = {"allow_implicit_invocation": False}
_MEBIBYTE = 1 << 20


def managed(request: Request) -> Iterator[Artifact | Note]:
    home, config = request.folder, f"{request.folder}/config.toml"
    yield from skills(request)
    if request.skills:
        yield Entry(config, ("features", "omit_skill_descriptions"), False, default=True)
        if request.files.value(config, "features", "omit_skill_descriptions"):
            yield Note(f"omit_skill_descriptions is on in {config}, so the model sees only the skills' names")
    yield from make_room(request)
    yield from _instructions(request, config)
    for agent in request.agents:
        yield from _agent(request, agent, f"{home}/agents/{agent.name}.toml")
    yield from commands(request, f"{home}/skills")
    servers, notes = mcp_servers(request)
    yield from (Entry(config, ("mcp_servers", name), table) for name, table in servers.items())
    yield from notes

    runtime = request.runtime(rules=True)
    if runtime.events or runtime.has_rule_commands:
        yield from runtime.files(DIALECT)
        hooks = runtime.nested_hooks("", HOOKED_TOOLS, with_context=WHOLE_CONTEXT)
        yield from runtime.entries(f"{home}/hooks.json", hooks)


def skills(request: Request) -> Iterator[File]:
    yield from request.skill_files()
    for skill in request.skills:
        if skill.hidden:
            yield _hide(skill, posixpath.dirname(request.path_of(skill)))


def commands(request: Request, folder: str) -> Iterator[File | Note]:
    """Codex hides a skill by its policy file. The flag in SKILL.md is for Cursor, which reads it too."""
    for command in request.commands:
        yield from command_as_skill(request, command, folder, in_words(command))
        yield File(f"{folder}/{command.name}/{_POLICY_FILE}", yaml_text({"policy": _EXPLICIT_ONLY}))


def _hide(skill: Skill, folder: str) -> File:
    own = next((file.data for file in skill.files if file.path == _POLICY_FILE), b"")
    try:
        settings = dict(yaml.load(own, Loader=yaml.SafeLoader) or {})
        policy = dict(settings.get("policy") or {})
    except (yaml.YAMLError, TypeError, ValueError, RecursionError):
        settings, policy = {}, {}  # Codex could not read it either
    is_hidden = policy.get("allow_implicit_invocation") is False
    content = own if is_hidden else yaml_text(settings | {"policy": policy | _EXPLICIT_ONLY})
    return File(f"{folder}/{_POLICY_FILE}", content, supersedes=True)


def _instructions(request: Request, config: str) -> Iterator[Artifact | Note]:
    if request.target == "user":
        override = f"{request.folder}/AGENTS.override.md"
        yield from request.instructions(
            override if request.files.has(override) else f"{request.folder}/AGENTS.md"
        )
        return
    text, shared = request.always_on_text(at="AGENTS.md"), request.shared_instructions
    if text and not shared:
        yield Entry(config, ("developer_instructions",), text)
    elif text and shared:
        yield from request.instructions()
        # By default Codex drops all past 32 KiB, unannounced. Whole steps keep the entry from churning.
        size = len((request.files.text(shared) + text).encode()) + 100
        yield Entry(config, ("project_doc_max_bytes",), (size // _MEBIBYTE + 1) * _MEBIBYTE, default=True)
        cap = request.files.value(config, "project_doc_max_bytes")
        if isinstance(cap, int) and cap < size:
            yield Note(f"project_doc_max_bytes in {config} cuts {shared}; raise it to {size:,} or remove it")


def _agent(request: Request, agent: Agent, path: str) -> Iterator[File | Note]:
    model, notes = model_name(agent, lambda model: model.id if model.vendor == "openai" else None)
    fields = {
        "name": agent.name,
        "description": agent.description,
        "model": model,
        "sandbox_mode": "read-only" if agent.is_read_only else None,
        "developer_instructions": request.body(agent, at=path, text=request.prompt(agent)),
    }
    yield File(path, toml_text(request.fields(agent, fields)))
    yield from (*request.left_out(agent), *request.unless_overridden(agent, model=notes))
    if agent.allowed is not None:
        yield Note("tool limits are not enforced, so the agent has all the session's tools", agent.id)
