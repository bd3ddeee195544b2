"""The skillkit plugin for OpenCode."""

from collections.abc import Iterator

from skillkit import Harness, Request
from skillkit.checkup import Checkup, Finding
from skillkit.declarative import Declaration, Skills, UserStep
from skillkit_opencode import maintainer, mcp, pack, permissions, render, settings

_BUILTIN_COMMANDS = """
    agents clear compact connect continue details editor exit export help init mcps models new quit redo
    resume review sessions share skills status summarize themes thinking undo unshare
"""
_HOOK_EVENTS = "start prompt before_tool after_tool stop compact subagent subagent_stop end"


def _diagnose(request: Request, checkup: Checkup) -> Iterator[Finding]:
    roots = (checkup.user_folder, checkup.home / ".agents", checkup.home / ".claude")
    effect = "your own skill and the project's share a name, and chance decides between them"
    return checkup.namesakes(request.skills, effect, *(root / "skills/{}/SKILL.md" for root in roots))


skillkit_declaration = Declaration(
    Harness(
        "OpenCode",
        folder=".opencode",
        user_folders=["$OPENCODE_CONFIG_DIR", "$XDG_CONFIG_HOME/opencode", "~/.config/opencode"],
        instructions=lambda files: ["AGENTS.md" if files.has("AGENTS.md") else "CLAUDE.md"],
        root_files=["opencode.json", "opencode.jsonc"],
        hook_events=_HOOK_EVENTS.split(),
        hook_limits={"subagent_stop": "it runs, but cannot send the subagent back to work"},
        mcp=mcp.SUPPORT,
        permissions=permissions.SUPPORT,
        secrets_limit="",
        builtin_commands=_BUILTIN_COMMANDS.split(),
    ),
    signs_of_use=[".opencode", "opencode.json", "opencode.jsonc"],
    project=[
        Skills(),
        settings.AGENTS,
        settings.COMMANDS,
        render.config,
        render.plugin,
        permissions.plugin,
    ],
    package=[
        Skills(),
        pack.contents,
        pack.code,
        UserStep("install the package", ["opencode", "plugin", "{folder}"]),
    ],
    npm_install=["opencode", "plugin", "{package}"],
    npm_update=[
        UserStep("to update from an earlier version", ["opencode", "plugin", "--force", "{package}"])
    ],
    headless="skillkit_opencode.headless:OpenCodeHeadless",
    maintainer=maintainer.confined_to,
    diagnose=_diagnose,
)
