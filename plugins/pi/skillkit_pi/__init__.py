"""The skillkit plugin for Pi."""

from collections.abc import Iterator

from skillkit import Harness, PermissionSupport, Request
from skillkit.checkup import Checkup, Finding
from skillkit.declarative import Agents, Commands, Declaration, Instructions, Part, Servers, Skills, UserStep
from skillkit_pi import items, maintainer, mcp, pack, render

_BUILTIN_COMMANDS = """
    bug changelog clone compact copy export fork hotkeys import llama login logout mcp model name new quit
    reload resume scoped-models session settings share thinking tree trust
"""
_HOOK_EVENTS = "start prompt before_tool after_tool failed_tool stop compact subagent subagent_stop end"
_ITEMS: list[Part] = [
    Skills(),
    Agents("{folder}/agents/{name}.md", translate=items.agent, keep=items.AGENT_KEYS),
    Commands("{folder}/prompts/{name}.md", body=items.prompt_template, with_hint=True),
]
_MANAGED: list[Part] = [*_ITEMS, Servers("{folder}/mcp.json", translate=mcp.server), render.extensions]


def _diagnose(request: Request, checkup: Checkup) -> Iterator[Finding]:
    project, user = checkup.project, checkup.user_folder
    decisions = (checkup.value(user / "trust.json", str(folder)) for folder in (project, *project.parents))
    by_default = checkup.value(user / "settings.json", "defaultProjectTrust") == "always"
    if not next((decision for decision in decisions if decision is not None), by_default):
        remedy = "Start `pi` in the project's root and trust it; without a UI, pass --approve."
        yield Finding(
            "the project is not trusted, so its skills, commands and extensions are skipped", remedy
        )
    roots = (user, checkup.home / ".agents")
    effect = "the project's skill hides your own"
    yield from checkup.namesakes(request.skills, effect, *(root / "skills/{}/SKILL.md" for root in roots))


skillkit_declaration = Declaration(
    Harness(
        "Pi",
        folder=".pi",
        user_folders=["$PI_CODING_AGENT_DIR", "~/.pi/agent"],
        instructions=lambda files: [name for name in render.CONTEXT_FILES if files.has(name)][:1],
        hook_events=_HOOK_EVENTS.split(),
        mcp=mcp.SUPPORT,
        permissions=PermissionSupport(hook_can_ask=True, runs_unasked=["*"]),
        secrets_limit="",
        builtin_commands=_BUILTIN_COMMANDS.split(),
    ),
    signs_of_use=[".pi"],
    project=[
        *_MANAGED,
        render.project_instructions,
        UserStep("start it in the project's root and trust the project when asked (without a UI: --approve)"),
    ],
    user=[*_MANAGED, Instructions(render.user_context_file)],
    package=[
        *_ITEMS,
        pack.contents,
        pack.code,
        UserStep("install the package", ["pi", "install", "-l", "{folder}"]),
    ],
    npm_install=["pi", "install", "-l", "npm:{package}"],
    npm_update=[  # `pi update` leaves a package alone that was installed with its version
        UserStep("or follow the latest release", ["pi", "install", "-l", "npm:{name}"]),
        UserStep("to update that", ["pi", "update", "npm:{name}"]),
    ],
    headless="skillkit_pi.headless:PiHeadless",
    maintainer=maintainer.MAINTAINER,
    diagnose=_diagnose,
)
