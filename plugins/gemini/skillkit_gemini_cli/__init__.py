"""The skillkit plugin for Gemini CLI."""

from importlib.resources import files

from skillkit import Harness
from skillkit.declarative import (
    Agents,
    Commands,
    Declaration,
    Extension,
    GroupedHooks,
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
    "todo": ["write_todos"],
}
_AGENTS = Agents(
    "{folder}/agents/{name}.md",
    tools=_TOOLS,
    mcp_tool="mcp_{server}_{tool}",
    model=lambda model: model.id if model.id.startswith("gemini") else None,
    keep=["temperature", "max_turns", "timeout_mins"],
)
_COMMANDS = Commands("{folder}/commands/{name}.toml", body_key="prompt", braces=True)
_SERVERS = Servers("{folder}/settings.json", http={"type": "http"})
_HOOKS = GroupedHooks(
    "{folder}/settings.json",
    files("skillkit_gemini_cli") / "dialect.py",
    events=dialect.EVENTS,
    timeout=lambda seconds: 1000 * seconds,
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
        mcp=Extension.MCP,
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
    package=[*_PARTS, Extension("gemini", "GEMINI.md", _SERVERS, _HOOKS, "hooks/hooks.json")],
    headless="skillkit_gemini_cli.headless:GeminiHeadless",
)
