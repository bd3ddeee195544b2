"""The files that `skillkit new` writes. To add a kind, add it to `SCAFFOLDS`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from skillkit._base.paths import MANIFEST
from skillkit._formats.schema import FORMAT
from skillkit._formats.writing import markdown, toml_text, toml_value


@dataclass(frozen=True)
class Scaffold:
    files: Callable[[str, str], Mapping[str, str]]
    """From a name and a description, which may be empty, to texts by path."""
    next_step: str
    """May use `{name}`."""
    is_item: bool = True
    """An item goes into a corpus. The paths of anything else start with a new folder that has its name."""


def _title(name: str) -> str:
    return name.replace("-", " ").capitalize()


def _skill(name: str, description: str) -> dict[str, str]:
    description = description or (
        f"Replace this with what {name} does. Use when the user asks for it; say how they would ask."
    )
    body = f"""\
# {_title(name)}

Say in a sentence what a good result is.

## Traps

- Name what a capable newcomer would get wrong here, and why it is wrong.

## Steps

1. Give one way to do the task.
2. Say how to check the result.
"""
    return {f"skills/{name}/SKILL.md": markdown({"name": name, "description": description}, body)}


def _rule(name: str, description: str) -> dict[str, str]:
    header = markdown({"description": description or f"Replace this with what {name} is about."}, "")
    scope = '# Without `paths`, a rule is sent with every request.\n# paths:\n#   - "src/**/*.py"\n'
    body = f"# {_title(name)}\n\n- State one thing to do, and the reason for it.\n"
    return {f"rules/{name}.md": header.removesuffix("---\n\n") + f"{scope}---\n\n{body}"}


def _agent(name: str, description: str) -> dict[str, str]:
    fields = {
        "name": name,
        "description": description or f"Replace this with what {name} does, and when to hand it a task.",
        "tools": ["read", "grep", "glob"],
    }
    body = """\
Say what the agent's one job is. It starts with none of the conversation, so say what to read first.

End with what its report must hold, since the caller sees nothing else.
"""
    return {f"agents/{name}.md": markdown(fields, body)}


def _command(name: str, description: str) -> dict[str, str]:
    fields = {
        "description": description or f"Replace this with what {name} does.",
        "argument-hint": "[subject]",
    }
    body = "Say what to do with this subject: $ARGUMENTS\n\nSay what to do when none is given.\n"
    return {f"commands/{name}.md": markdown(fields, body)}


def _corpus(name: str, description: str) -> dict[str, str]:
    description = description or "Our skills, rules, agents and commands."
    manifest = toml_text({"format": FORMAT, "name": name, "version": "0.1.0", "description": description})
    manifest += """
# Without profiles, a project gets every item.
#
# default_profiles = ["base"]
#
# [profiles.base]
# skills = ["example"]
"""
    readme = f"""\
# {name}

| To | Run |
|---|---|
| add an item | `skillkit new skill NAME`, or `rule`, `agent`, `command` |
| check the corpus | `skillkit lint` |
| use it in a project | `skillkit install PATH_OR_URL` there |
"""
    files = {MANIFEST: manifest, "README.md": readme, **_skill("example", "")}
    return {f"{name}/{path}": text for path, text in files.items()}


def _plugin(name: str, description: str) -> dict[str, str]:
    module = f"skillkit_{name.replace('-', '_')}"
    summary = " ".join(description.split()) or f"The skillkit plugin for {_title(name)}."
    project = f"""\
[build-system]
requires = ["hatchling>=1.27"]
build-backend = "hatchling.build"

[project]
name = "skillkit-{name}"
version = "0.1.0"
description = {toml_value(summary)}
requires-python = ">=3.11"
# Do not depend on skillkit: on the public index, that name is someone else's.

[project.entry-points.skillkit]
{name} = "{module}"
"""
    code = f'''\
"""The skillkit plugin for {_title(name)}."""

from skillkit import Harness
from skillkit.declarative import Commands, Declaration, Instructions, ScopedRuleListing, Skills, Unsupported

skillkit_declaration = Declaration(
    Harness("{_title(name)}", folder=".{name}", user_folders=["~/.{name}"]),
    signs_of_use=[".{name}"],
    project=[
        Skills(),
        Instructions("{{folder}}/AGENTS.md"),
        ScopedRuleListing("{{folder}}/AGENTS.md"),
        Commands("{{folder}}/commands/{{name}}.md"),
        Unsupported(["agent"], "it has no agents"),
        Unsupported(["mcp"], "it has no MCP servers"),
        Unsupported(["guard", "pattern", "gate", "hook"], "it has no hooks"),
    ],
)
'''
    tests = f"""\
from skillkit.testing import Conformance


class TestPlugin(Conformance):
    harness = "{name}"
"""
    files = {"pyproject.toml": project, f"{module}/__init__.py": code, "test_plugin.py": tests}
    return {f"{name}/{path}": text for path, text in files.items()}


_FILL_IN = "Fill it in, check it with `skillkit lint`, and deliver it with `skillkit install`."
SCAFFOLDS = {
    "skill": Scaffold(_skill, _FILL_IN),
    "rule": Scaffold(_rule, _FILL_IN),
    "agent": Scaffold(_agent, _FILL_IN),
    "command": Scaffold(_command, _FILL_IN),
    "corpus": Scaffold(_corpus, "Add to it with `skillkit -C {name} new skill NAME`.", is_item=False),
    "plugin": Scaffold(
        _plugin,
        "This teaches skillkit a new harness. To publish skills as a plugin, use `new corpus` and `pack`.\n"
        "In skillkit's own environment, run `pip install -e ./{name} pytest`, and then `pytest {name}`.",
        is_item=False,
    ),
}
