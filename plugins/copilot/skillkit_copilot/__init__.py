"""The skillkit plugin for GitHub Copilot."""

from collections.abc import Iterator
from dataclasses import replace
from importlib.resources import files

from skillkit import File, Harness, PermissionSupport, Request
from skillkit.declarative import (
    Agents,
    Commands,
    Declaration,
    Hooks,
    Instructions,
    Manifests,
    PackageSwitch,
    Part,
    ScopedRules,
    Servers,
    Skills,
    UserStep,
)
from skillkit_copilot import dialect, doctor, listing, maintainer, mcp, native

_BUILTIN_COMMANDS = """
    add-dir agent allow-all app ask autopilot changelog chronicle clear collect-debug-logs compact
    computer context copy cwd delegate diagnose diff env exit experimental feedback fleet footer fork help
    ide init instructions keep-alive limits list-dirs login logout lsp mcp memory model move new
    permissions plan plugin pr refine remote rename research reset-allowed-tools restart resume review
    rewind rubber-duck sandbox search security-review session settings share skills statusline subagents
    tasks terminal-setup theme update usage user version vim voice worktree
"""
_SIGNS_OF_USE = "copilot-instructions.md instructions agents prompts skills hooks copilot mcp.json"
_TOOLS = {
    "read": ["read"],
    "grep": ["search"],
    "glob": ["search"],
    "edit": ["edit"],
    "write": ["edit"],
    "shell": ["execute"],
    "fetch": ["web_fetch"],
    "websearch": ["web_search"],
    "agent": ["agent"],
    "todo": ["todo"],
    "skill": ["skill"],
}


def _maintainer_guard(request: Request) -> Iterator[File]:
    if request.runtime(rules=True).has_rule_commands:
        yield from maintainer.guard_plugin()


_PLUGIN_ID = native.plugin_id("{package}")
_SWITCH = PackageSwitch(
    ".github/copilot/settings.json",
    ["enabledPlugins", "{id}"],
    marketplaces=[
        "marketplace.json",
        ".plugin/marketplace.json",
        ".github/plugin/marketplace.json",
        ".claude-plugin/marketplace.json",
    ],
    packed_id=_PLUGIN_ID,
)
_RULES: list[Part] = [
    Instructions("{folder}/copilot-instructions.md"),
    ScopedRules(
        "{folder}/instructions/{name}.instructions.md",
        globs_key="applyTo",
        separator=",",
        with_description=True,
    ),
]
_ITEMS: list[Part] = [
    # An agent here hides one of the same name in .claude/agents, whose model Copilot would send untranslated.
    Agents(
        "{folder}/agents/{name}.agent.md",
        tools=_TOOLS,
        mcp_tool="{server}/{tool}",
        fields={"include-custom-instructions": True},  # or a delegated agent gets no universal rules
        keep=["handoffs", "target", "user-invocable"],
    ),
    # The CLI ignores prompt files.
    Commands(
        "{folder}/skills/{name}/SKILL.md",
        as_skill=True,
        body=native.command_body,
        with_hint=True,
        at_home=native.command_at_home,
    ),
]
_SERVERS = Servers(native.servers_file, stdio={"type": "stdio"}, http={"type": "http"})
_HOOKS = Hooks(
    "{folder}/hooks/skillkit.json",
    files("skillkit_copilot") / "dialect.py",
    events=dialect.EVENTS,
    handler=native.handler,
    arguments=["{event}"],
    command_key="bash",
    powershell_key="powershell",
    root_variable="COPILOT_PROJECT_DIR",
    fields={"version": 1},
    is_whole_file=True,
)

skillkit_declaration = Declaration(
    Harness(
        "GitHub Copilot",
        folder=".github",
        user_folders=["$COPILOT_HOME", "~/.copilot"],
        instructions=native.instruction_files,
        root_files=[".mcp.json"],
        also_reads=[".claude/rules", ".claude/commands", ".mcp.json"],
        hides={".mcp.json": ".github/mcp.json"},
        prefers_own_commands=True,  # and VS Code finds only those
        hook_events=list(dialect.EVENTS.values()),
        mcp=mcp.SUPPORT,
        # It takes lists only as options, and a hook's `allow` would beat the user's --deny-tool.
        permissions=PermissionSupport(hook_can_ask=True, runs_unasked=["read", "grep", "glob"]),
        secrets_limit="",
        builtin_commands=_BUILTIN_COMMANDS.split(),
    ),
    signs_of_use=[f".github/{name}" for name in _SIGNS_OF_USE.split()],
    project=[
        Skills(),
        *_RULES,
        *_ITEMS,
        _SERVERS,
        native.editor_servers,
        _HOOKS,
        _maintainer_guard,
        _SWITCH,
        UserStep(
            "trust the project's root when asked, or it skips the hooks and MCP servers",
            when=lambda request: request.mcp or _HOOKS.has_events(request),
        ),
    ],
    user=[
        Skills(link="{folder}/skills/{name}"),  # With COPILOT_HOME set, it does not look in ~/.agents/skills.
        *_RULES,
        *_ITEMS,
        replace(_SERVERS, path="{folder}/mcp-config.json"),
        _HOOKS,
        replace(_SWITCH, path="{folder}/settings.json"),
    ],
    package=[
        Manifests(
            "{folder}/plugin.json",
            ".github/plugin/marketplace.json",
            lambda request: {"name": native.marketplace_name(request.package.name)},
        ),
        Skills(),
        *_ITEMS,
        replace(_SERVERS, path="{folder}/.mcp.json"),
        # The format holds no rules, so the hooks bring them.
        replace(
            _HOOKS,
            path="{folder}/hooks/hooks.json",
            root_variable="COPILOT_PLUGIN_ROOT",
            context_limit=dialect.CONTEXT_LIMIT,
        ),
        UserStep("add the marketplace", ["copilot", "plugin", "marketplace", "add", "{root}"]),
        UserStep("install the plugin", ["copilot", "plugin", "install", _PLUGIN_ID]),
    ],
    git_install=[
        UserStep("add the marketplace", ["copilot", "plugin", "marketplace", "add", "{url}#{branch}"]),
        UserStep("install the plugin", ["copilot", "plugin", "install", native.plugin_id("{name}")]),
        UserStep(
            "to update, fetch the marketplace",
            ["copilot", "plugin", "marketplace", "update", native.marketplace_name("{name}")],
        ),
        UserStep("then update the plugin", ["copilot", "plugin", "update", native.plugin_id("{name}")]),
    ],
    headless="skillkit_copilot.headless:CopilotHeadless",
    maintainer=maintainer.MAINTAINER,
    listing=listing.predict,
    diagnose=doctor.diagnose,
)
