"""Skills and agents in Codex's terms."""

import posixpath
from collections.abc import Iterator

import yaml

from skillkit import Agent, Entry, File, Note, Request, Skill
from skillkit.declarative import Translation
from skillkit.formats import yaml_text
from skillkit.translate import model_name

_POLICY_FILE = "agents/openai.yaml"
_EXPLICIT_ONLY = {"allow_implicit_invocation": False}


def policy_files(request: Request) -> Iterator[File]:
    """Codex hides a skill, and so a command, only by a policy file beside it."""
    for skill in request.skills:
        if skill.hidden:
            folder = posixpath.dirname(request.path_of(skill))
            yield File(f"{folder}/{_POLICY_FILE}", _hiding_policy(skill), supersedes=True)
    for command in request.commands:
        yield File(
            f"{request.folder}/skills/{command.name}/{_POLICY_FILE}", yaml_text({"policy": _EXPLICIT_ONLY})
        )


def needs_descriptions(request: Request) -> bool:
    """Not for the library's search skill alone: Codex's own skills would get theirs too, at a higher cost."""
    if request.on_demand:
        return sum(not skill.hidden for skill in request.skills) > 1
    return bool(request.skills)


def skill_descriptions(request: Request) -> Iterator[Entry | Note]:
    config, key = f"{request.folder}/config.toml", ("features", "omit_skill_descriptions")
    if request.skills and request.target == "package":
        yield Note("a plugin cannot set omit_skill_descriptions = false, so by default only names are listed")
    elif needs_descriptions(request):
        yield Entry(config, key, False, default=True)
        if request.files.value(config, *key):
            yield Note(f"omit_skill_descriptions is on in {config}, so the model sees only the skills' names")


def agent(request: Request, item: Agent) -> Translation:
    model, model_notes = model_name(item, lambda model: model.id if model.vendor == "openai" else None)
    fields = {
        "name": item.name,
        "description": item.description,
        "model": model,
        "sandbox_mode": "read-only" if item.is_read_only else None,
    }
    notes = request.unless_overridden(item, model=model_notes)
    if item.allowed is not None:
        notes.append(Note("tool limits are not enforced, so the agent has all the session's tools", item.id))
    return Translation(fields, request.prompt(item), notes)


def _hiding_policy(skill: Skill) -> str | bytes:
    own = next((file.data for file in skill.files if file.path == _POLICY_FILE), b"")
    try:
        settings = dict(yaml.load(own, Loader=yaml.SafeLoader) or {})
        policy = dict(settings.get("policy") or {})
    except (yaml.YAMLError, TypeError, ValueError, RecursionError):
        settings, policy = {}, {}  # Codex could not read it either
    if policy.get("allow_implicit_invocation") is False:
        return own
    return yaml_text(settings | {"policy": policy | _EXPLICIT_ONLY})
