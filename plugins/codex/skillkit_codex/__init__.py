"""The skillkit plugin for Codex."""

from dataclasses import replace
from importlib.resources import files

from skillkit import Harness, Request
from skillkit.declarative import (
    Agents,
    Commands,
    Declaration,
    Manifests,
    NestedHooks,
    PackageSwitch,
    Part,
    Servers,
    Skills,
    Unsupported,
    UserStep,
)
from skillkit_codex import dialect, doctor, instructions, items, listing, maintainer, mcp, permissions


def _marketplace(request: Request) -> dict[str, object]:
    plugin = {"name": request.package.name, "source": {"source": "local", "path": f"./{request.folder}"}}
    return {"owner": None, "plugins": [plugin]}


# The flag that hides a skill in SKILL.md is for the other harnesses that read this folder.
_COMMANDS = Commands("{folder}/skills/{name}/SKILL.md", as_skill=True)
_HOOKS = NestedHooks(
    "{folder}/hooks.json",
    files("skillkit_codex") / "dialect.py",
    tools="Bash|apply_patch",
    powershell_key="commandWindows",
    context_fields={"additionalContextLimit": 0},  # or Codex cuts the middle out of a long rule
)
_APPROVE_HOOKS = "approve skillkit's hooks with /hooks, or what they carry is skipped"
_MANAGED: list[Part] = [
    Skills(),
    items.policy_files,
    items.skill_descriptions,
    listing.make_room,
    instructions.render,
    Agents("{folder}/agents/{name}.toml", translate=items.agent, body_key="developer_instructions"),
    _COMMANDS,
    permissions.servers,
    permissions.rules,
    _HOOKS,
    PackageSwitch(
        "{folder}/config.toml",
        ["plugins", "{id}", "enabled"],
        marketplaces=[".agents/plugins/marketplace.json", ".claude-plugin/marketplace.json"],
    ),
    UserStep(_APPROVE_HOOKS, when=_HOOKS.has_events, for_each=["guard", "pattern", "gate", "hook"]),
]

skillkit_declaration = Declaration(
    Harness(
        "Codex",
        folder=".codex",
        user_folders=["$CODEX_HOME", "~/.codex"],
        instructions=instructions.files_read,
        hook_events=dialect.EVENTS,
        mcp=mcp.SUPPORT,
        permissions=permissions.SUPPORT,
        secrets_limit="values are not hidden in the first output of a command that is still running",
        # A command becomes a skill, called as `$name`, so only the bundled skills can be in its way.
        builtin_commands=["imagegen", "openai-docs", "plugin-creator", "skill-creator", "skill-installer"],
    ),
    signs_of_use=[".codex"],
    project=[
        UserStep("trust the project when asked, or it ignores .codex/ and lists no skill descriptions"),
        *_MANAGED,
    ],
    user=_MANAGED,
    package=[
        Manifests("{folder}/.codex-plugin/plugin.json", ".agents/plugins/marketplace.json", _marketplace),
        Skills(),
        items.policy_files,
        _COMMANDS,
        Unsupported(["agent"], "a plugin cannot hold agents"),
        items.skill_descriptions,
        Servers("{folder}/.mcp.json", translate=mcp.server),
        # The format holds no rules, so the hooks bring them.
        replace(_HOOKS, path="{folder}/hooks/hooks.json", root_variable="PLUGIN_ROOT", context_limit=0),
        UserStep("add the marketplace", ["codex", "plugin", "marketplace", "add", "{root}"]),
        UserStep("install the plugin", ["codex", "plugin", "add", "{package}@{package}"]),
        UserStep(_APPROVE_HOOKS, when=lambda request: request.rules or _HOOKS.has_events(request)),
    ],
    git_install=[
        UserStep(
            "add the marketplace", ["codex", "plugin", "marketplace", "add", "{url}", "--ref", "{branch}"]
        ),
        UserStep("install the plugin", ["codex", "plugin", "add", "{name}@{name}"]),
        UserStep("to update", ["codex", "plugin", "marketplace", "upgrade", "{name}"]),
    ],
    headless="skillkit_codex.headless:CodexHeadless",
    maintainer=maintainer.confined_to,
    listing=listing.predict,
    diagnose=doctor.diagnose,
)
