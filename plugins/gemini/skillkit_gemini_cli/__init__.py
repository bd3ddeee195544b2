"""The skillkit plugin for Gemini CLI."""

from dataclasses import replace
from importlib.resources import files

from skillkit import Harness, McpSupport
from skillkit.declarative import (
    Agents,
    Commands,
    Declaration,
    Extension,
    HookCall,
    Hooks,
    Instructions,
    Part,
    Servers,
    UserStep,
)
from skillkit_gemini_cli import dialect, instructions, skills

_BUILTIN_COMMANDS = """
    about agents auth bug chat clear commands compress copy directory docs editor extensions help hooks ide
    init mcp memory model permissions plan policies privacy quit restore resume rewind settings setup-github
    shells skills stats terminal-setup theme tools upgrade vim
"""
_TOOLS = {
    "read": ["read_file"],
    "grep": ["grep_search"],
    "glob": ["glob", "list_directory"],
    "edit": ["replace"],
    "write": ["write_file"],
    "shell": ["run_shell_command"],
    "fetch": ["web_fetch"],
    "websearch": ["google_web_search"],
    "skill": ["activate_skill"],
}
_MCP = McpSupport(
    transports=["http", "sse"],
    keys={
        "cwd": "cwd",
        "oauth.client_id": "oauth.clientId",
        "oauth.client_secret": "oauth.clientSecret",
        "oauth.scopes": "oauth.scopes",
        "oauth.callback_url": "oauth.redirectUri",
    },
    package_root="${extensionPath}",
)


def _hook_group(call: HookCall) -> object:
    handler = {"type": "command", "command": call.command, "timeout": 1000 * call.timeout}
    return {"hooks": [{**handler, "env": call.env} if call.env else handler]}


_AGENTS = Agents(
    "{folder}/agents/{name}.md",
    tools=_TOOLS,
    mcp_tool="mcp_{server}_{tool}",
    model=lambda model: model.id if model.id.startswith("gemini") else None,
    keep=["temperature", "max_turns", "timeout_mins"],
)
_COMMANDS = Commands("{folder}/commands/{name}.toml", body_key="prompt", braces=True)
_SERVERS = Servers("{folder}/settings.json", http={"type": "http"})
_HOOKS = Hooks(
    "{folder}/settings.json",
    files("skillkit_gemini_cli") / "dialect.py",
    events=dialect.EVENTS,
    handler=_hook_group,
    has_groups=True,
    root_variable="GEMINI_PROJECT_DIR",
)
_PARTS: list[Part] = [skills.deliver, _AGENTS, _COMMANDS]

skillkit_declaration = Declaration(
    Harness(
        "Gemini CLI",
        folder=".gemini",
        user_folders=["$GEMINI_CLI_HOME/.gemini", "~/.gemini"],
        instructions=instructions.files_read,
        root_files=["GEMINI.md", ".geminiignore"],
        builtin_commands=_BUILTIN_COMMANDS.split(),
        hook_events=["start", "prompt", "before_tool", "after_tool", "stop", "end"],
        mcp=_MCP,
        secrets_limit="",
    ),
    signs_of_use=[".gemini", "GEMINI.md"],
    project=[
        *_PARTS,
        instructions.in_project,
        _SERVERS,
        _HOOKS,
        UserStep("start it in the project's root, and trust the folder"),
        UserStep("accept the agents when asked", when=lambda request: request.agents, for_each=["agent"]),
    ],
    user=[*_PARTS, Instructions("{folder}/GEMINI.md"), _SERVERS, _HOOKS],
    package=[
        *_PARTS,
        Extension("{folder}/gemini-extension.json", "{folder}/GEMINI.md", _SERVERS),
        replace(
            _HOOKS,
            path="{folder}/hooks/hooks.json",
            root_variable="SKILLKIT_EXTENSION",
            root_placeholder="${extensionPath}",
        ),
        UserStep("install the extension", ["gemini", "extensions", "install", "{folder}"]),
    ],
    headless="skillkit_gemini_cli.headless:GeminiHeadless",
)
