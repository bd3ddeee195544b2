"""The skillkit plugin for Claude Code."""

from dataclasses import replace
from importlib.resources import files

from skillkit import Harness, Request
from skillkit.declarative import (
    Agents,
    Commands,
    Declaration,
    InstructionsFile,
    Manifests,
    NestedHooks,
    PackageSwitch,
    Part,
    ScopedRules,
    Servers,
    Skills,
    UserStep,
)
from skillkit_claude import dialect, doctor, instructions, items, listing, maintainer, mcp, permissions

_BUILTIN_COMMANDS = """
    add-dir agents autocompact batch branch btw bug clear code-review color compact config context copy
    cost debug deep-research diff doctor effort exit export fast feedback focus fork goal help hooks ide
    init insights login logout loop mcp memory model output-style permissions plan plugin quit recap
    release-notes reload-plugins reload-skills rename resume review rewind run sandbox security-review
    simplify skills stats status statusline tasks theme usage verify vim
"""


def _user_state(request: Request) -> str:
    return ".claude.json" if request.folder == ".claude" else f"{request.folder}/.claude.json"


_AGENTS = Agents(
    "{folder}/agents/{name}.md", translate=items.agent, at_home=items.agent_at_home, keep=items.AGENT_KEYS
)
_COMMANDS = Commands(
    "{folder}/commands/{name}.md",
    body=items.command_body,
    with_hint=True,
    model=items.model,
    fields={"disable-model-invocation": True},
    keep=["allowed-tools", "disallowed-tools", "context", "effort", "hooks", "arguments"],
)
_SERVERS = Servers(".mcp.json", stdio={"type": "stdio"}, http={"type": "http"})
_HOOKS = NestedHooks(
    "{folder}/settings.json",
    files("skillkit_claude") / "dialect.py",
    tools="Read|Write|Edit|MultiEdit|NotebookEdit|Bash|PowerShell|Monitor|Skill",
    root_variable="CLAUDE_PROJECT_DIR",
    rules=False,
)
_MANAGED: list[Part] = [
    Skills(link="{folder}/skills/{name}"),
    listing.make_room,
    # Real files, since linked ones are lost when it starts in a subfolder.
    ScopedRules("{folder}/rules/{name}.md", globs_key="paths", drops_frontmatter=True),
    _AGENTS,
    _COMMANDS,
    _HOOKS,
    permissions.settings,
    PackageSwitch(
        "{folder}/settings.json", ["enabledPlugins", "{id}"], marketplaces=[".claude-plugin/marketplace.json"]
    ),
]

skillkit_declaration = Declaration(
    Harness(
        "Claude Code",
        folder=".claude",
        user_folders=["$CLAUDE_CONFIG_DIR", "~/.claude"],
        instructions=instructions.files_read,
        root_files=[".mcp.json", *instructions.MEMORY_FILES],
        local_settings={".claude/settings.json": ".claude/settings.local.json"},
        package_root="${CLAUDE_PLUGIN_ROOT}",
        hook_events=list(dialect.EVENTS.values()),
        mcp=mcp.SUPPORT,
        permissions=permissions.SUPPORT,
        secrets_limit="",
        hides_in_shell=True,
        builtin_commands=_BUILTIN_COMMANDS.split(),
    ),
    signs_of_use=[".claude", *instructions.MEMORY_FILES],
    project=[
        *_MANAGED,
        instructions.in_project,
        _SERVERS,
        UserStep(
            "start it in the project's root, or it skips the hooks, and accept the workspace trust",
            when=lambda request: request.permissions or _HOOKS.has_events(request),
        ),
        UserStep(
            "approve the project's MCP servers when asked", when=lambda request: request.mcp, for_each=["mcp"]
        ),
    ],
    user=[
        *_MANAGED,
        # Not ~/.claude/CLAUDE.md, which other harnesses fall back on.
        InstructionsFile("{folder}/rules/skillkit-always.md"),
        replace(_SERVERS, path=_user_state),
    ],
    package=[
        Manifests(
            "{folder}/.claude-plugin/plugin.json",
            ".claude-plugin/marketplace.json",
            lambda request: {"description": request.package.description},
        ),
        Skills(),
        _AGENTS,
        _COMMANDS,
        replace(_SERVERS, path="{folder}/.mcp.json"),
        # The format holds no rules, so the hooks bring them.
        replace(
            _HOOKS,
            path="{folder}/hooks/hooks.json",
            root_variable="CLAUDE_PLUGIN_ROOT",
            rules=True,
            context_limit=dialect.CONTEXT_LIMIT,
        ),
        UserStep("add the marketplace", ["claude", "plugin", "marketplace", "add", "{root}"]),
        UserStep("install the plugin", ["claude", "plugin", "install", "{package}@{package}"]),
    ],
    git_install=[
        UserStep("add the marketplace", ["claude", "plugin", "marketplace", "add", "{url}#{branch}"]),
        UserStep("install the plugin", ["claude", "plugin", "install", "{name}@{name}"]),
        UserStep("to update, fetch the marketplace", ["claude", "plugin", "marketplace", "update", "{name}"]),
        UserStep("then update the plugin", ["claude", "plugin", "update", "{name}@{name}"]),
    ],
    headless="skillkit_claude.headless:ClaudeHeadless",
    maintainer=maintainer.MAINTAINER,
    listing=listing.predict,
    diagnose=doctor.diagnose,
)
