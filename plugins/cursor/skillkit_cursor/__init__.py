"""The skillkit plugin for Cursor. It follows Cursor's documentation: Cursor cannot run against a mock."""

from collections.abc import Iterator
from dataclasses import replace
from importlib.resources import files

from skillkit import Harness, Note, Request, UserFiles
from skillkit.checkup import Checkup, Finding
from skillkit.declarative import (
    Agents,
    Commands,
    Declaration,
    Hooks,
    Instructions,
    InstructionsFile,
    Manifests,
    Part,
    ScopedRules,
    Servers,
    Skills,
    UserStep,
)
from skillkit_cursor import dialect, mcp, mdc, permissions

_BUILTIN_COMMANDS = """
    about ask clear commands compress debug feedback help logout mcp model plan quit resume rules sandbox
    summarize usage vim
"""

_RULES = ScopedRules(
    "{folder}/rules/{name}.mdc",
    globs_key="globs",
    with_description=True,
    fields={"alwaysApply": False},
    write=mdc.scoped_rule,
)
_ITEMS: list[Part] = [
    # An agent here hides one of the same name in the other harnesses' folders.
    Agents("{folder}/agents/{name}.md", when_read_only={"readonly": True}, keep=["is_background"]),
    Commands("{folder}/skills/{name}/SKILL.md", as_skill=True),  # as Cursor's own migration makes them
    Servers("{folder}/mcp.json", variable="${env:NAME}", stdio={"type": "stdio"}),
]
_HOOKS = Hooks(
    "{folder}/hooks.json",
    files("skillkit_cursor") / "dialect.py",
    events=dialect.EVENTS,
    handler=lambda call: {"command": call.command, "timeout": call.timeout},
    root_variable="CURSOR_PROJECT_DIR",
    rules=False,
    fields={"version": 1},
)
_ENABLE_SERVERS = UserStep(
    "enable the MCP servers in its settings", when=lambda request: request.mcp, for_each=["mcp"]
)


def _instruction_files(files: UserFiles) -> list[str]:
    """It reads both. If one is a link to the other, that counts once."""
    return list({files.real(path): path for path in ("AGENTS.md", "CLAUDE.md")}.values())


def _author(request: Request) -> dict[str, object]:
    """Its schema refuses an author's `url`."""
    contact = {key: value for key, value in request.package.contact.items() if key != "url"}
    return {"author": {"name": request.package.author, **contact}}


def _diagnose(request: Request, checkup: Checkup) -> Iterator[Finding]:
    for package in checkup.packages:
        if (folder := checkup.user_folder / "plugins/local" / package).exists():
            message = f"the plugin {package} cannot be switched off for one project, so its items come twice"
            yield Finding(message, f"Remove {folder}, or uninstall skillkit's files for Cursor.", "error")
    roots = (checkup.home / name for name in (".cursor", ".agents", ".claude", ".codex"))
    effect = "your own skill may be listed beside the project's"
    yield from checkup.namesakes(request.skills, effect, *(root / "skills/{}/SKILL.md" for root in roots))


skillkit_declaration = Declaration(
    Harness(
        "Cursor",
        folder=".cursor",
        user_folders=["~/.cursor"],
        instructions=_instruction_files,
        also_reads=[".codex/skills", "~/.codex/skills"],
        hook_events=list(dialect.EVENTS.values()),
        hook_limits=dict.fromkeys(
            ["prompt", "before_tool", "failed_tool", "subagent"],
            "it runs, but cannot add context at this event",
        ),
        mcp=mcp.SUPPORT,
        permissions=permissions.SUPPORT,
        secrets_limit="reads of the files are denied, but values are hidden only in what MCP tools return",
        builtin_commands=_BUILTIN_COMMANDS.split(),
    ),
    signs_of_use=[".cursor", ".cursorrules"],
    project=[
        Skills(),
        InstructionsFile("{folder}/rules/skillkit-always.mdc", {"alwaysApply": True}),
        mdc.own_requested_rules,
        _RULES,
        *_ITEMS,
        _HOOKS,
        permissions.settings,
        permissions.ignore_file,
        UserStep("trust the workspace, or it skips the hooks", when=_HOOKS.has_events),
        _ENABLE_SERVERS,
    ],
    user=[
        Skills(),
        Instructions(),  # A user's rules live in the settings, which no file can reach.
        *_ITEMS,
        replace(_HOOKS, rules=True, arguments=["rules"]),
        permissions.settings,
        _ENABLE_SERVERS,
    ],
    package=[
        Manifests(
            "{folder}/.cursor-plugin/plugin.json", ".cursor-plugin/marketplace.json", plugin_fields=_author
        ),
        Skills(),
        mdc.unscoped_rules,
        _RULES,
        *_ITEMS,
        Note("only the hooks can switch off beside a managed install, so use one or the other"),
        replace(_HOOKS, path="{folder}/hooks/hooks.json", root_variable="CURSOR_PLUGIN_ROOT"),
        UserStep("copy {folder} to ~/.cursor/plugins/local/{package}, and reload the window"),
        _ENABLE_SERVERS,
    ],
    diagnose=_diagnose,
)
