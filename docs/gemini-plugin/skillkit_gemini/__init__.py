"""The skillkit plugin for Gemini CLI."""

from importlib.resources import files

from skillkit import Harness
from skillkit.declarative import Agents, Declaration, HookCall, Hooks, Instructions, Servers, Skills, UserStep
from skillkit_gemini import dialect, prompts

BUILTIN_COMMANDS = """
    about agents auth bug chat clear commands compress copy directory docs editor extensions help hooks ide
    init mcp memory model permissions plan policies privacy quit restore resume rewind settings setup-github
    shells skills stats terminal-setup theme tools upgrade vim
"""
TOOLS = {
    "read": ["read_file"],
    "grep": ["grep_search"],
    "glob": ["glob", "list_directory"],
    "edit": ["replace"],
    "write": ["write_file"],
    "shell": ["run_shell_command"],
    "fetch": ["web_fetch"],
    "websearch": ["google_web_search"],
}


def hook_group(call: HookCall) -> object:
    return {"hooks": [{"type": "command", "command": call.command, "timeout": 1000 * call.timeout}]}


EVERYWHERE = (
    Skills(),
    prompts.hidden_skills,
    Agents(
        "{folder}/agents/{name}.md",
        tools=TOOLS,
        mcp_tool="mcp_{server}_{tool}",
        model=lambda model: model.id if model.id.startswith("gemini") else None,
    ),
    prompts.commands,
    Servers("{folder}/settings.json", renamed={"url": "httpUrl"}),
    Hooks(
        "{folder}/settings.json",
        files("skillkit_gemini") / "dialect.py",
        events=dialect.EVENTS,
        handler=hook_group,
        root_variable="GEMINI_PROJECT_DIR",
    ),
)

skillkit_declaration = Declaration(
    Harness(
        "Gemini CLI",
        folder=".gemini",
        user_folders=["~/.gemini"],
        instructions=lambda user_files: ["GEMINI.md", *user_files.imports("GEMINI.md")],
        builtin_commands=BUILTIN_COMMANDS.split(),
    ),
    signs_of_use=[".gemini", "GEMINI.md"],
    project=[
        Instructions("GEMINI.md"),
        *EVERYWHERE,
        UserStep("start it in the project's root, trust the folder, and accept its agents"),
    ],
    user=[Instructions("{folder}/GEMINI.md"), *EVERYWHERE],
    headless="skillkit_gemini.headless:GeminiHeadless",
)
