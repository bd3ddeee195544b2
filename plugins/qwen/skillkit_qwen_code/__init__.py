"""The skillkit plugin for Qwen Code."""

from dataclasses import replace
from importlib.resources import files

from skillkit import Harness, McpServer, Note, PermissionSupport, UserFiles
from skillkit.declarative import (
    Agents,
    Commands,
    Declaration,
    Extension,
    GroupedHooks,
    Instructions,
    Part,
    ScopedRules,
    Servers,
    Skills,
    UserStep,
)
from skillkit.formats import markdown
from skillkit.translate import mcp_fields
from skillkit_qwen_code import dialect
from skillkit_runtime import nested

_BUILTIN_COMMANDS = """
    advisor agents approval-mode arena auth batch branch btw bug cd clear compress compress-fast config
    context coordinate copy curator delete diff directory docs doctor dream editor effort export extensions
    forget fork goal goal-draft help history hooks ide import-config init insight language learn log loop lsp
    mcp memory model output-style peers permissions plan qc-helper quit recap reload-plugins remember rename
    restore resume review rewind settings setup-github simplify skills stats status statusline summary tasks
    terminal-setup theme tools trust vim voice workflows
"""
_TOOLS = {
    "read": ["read_file"],
    "grep": ["grep_search"],
    "glob": ["glob"],
    "edit": ["edit", "notebook_edit"],
    "write": ["write_file"],
    "shell": ["run_shell_command"],
    "fetch": ["web_fetch"],
    "websearch": ["web_search"],
    "skill": ["skill"],
    "todo": ["todo_write"],
}


def _files_read(user_files: UserFiles) -> list[str]:
    return [path for name in ("QWEN.md", "AGENTS.md") for path in (name, *user_files.imports(name))]


def _server(name: str, server: McpServer) -> tuple[dict[str, object], list[Note]]:
    """Its `url` means SSE."""
    fields, notes = mcp_fields(name, server, "${NAME}")
    if server.url and server.transport == "http":
        fields["httpUrl"] = fields.pop("url")
    return fields, notes


def _agent_page(fields: dict[str, object], body: str) -> str:
    """It silently drops an agent whose prompt has fewer than ten characters."""
    return markdown(fields, body if len(body.strip()) >= 10 else f"Your instructions:\n\n{body}")


_SERVERS = Servers("{folder}/settings.json", translate=_server)
_HOOKS = GroupedHooks(
    "{folder}/settings.json",
    files("skillkit_qwen_code") / "dialect.py",
    events=nested.EVENTS,
    secret_events=[dialect.BATCH_EVENT],
    timeout=lambda seconds: seconds if seconds < 1000 else 1000 * seconds,  # from 1000 on, milliseconds
    root_variable="QWEN_PROJECT_DIR",
    rules=False,
)
_PARTS: list[Part] = [
    Skills(),
    ScopedRules("{folder}/rules/{name}.md", globs_key="paths", drops_frontmatter=True, loads_unscoped=True),
    Agents(
        "{folder}/agents/{name}.md",
        tools=_TOOLS,
        no_tools=["none"],
        mcp_tool="mcp__{server}__{tool}",
        model=lambda model: model.id if model.id.startswith("qwen") else None,
        keep=["color"],
        write=_agent_page,
    ),
    Commands("{folder}/commands/{name}.md", braces=True, fields={"disable-model-invocation": True}),
]

skillkit_declaration = Declaration(
    Harness(
        "Qwen Code",
        folder=".qwen",
        user_folders=["$QWEN_HOME", "~/.qwen"],
        instructions=_files_read,
        root_files=["QWEN.md", ".qwenignore", ".mcp.json"],
        builtin_commands=_BUILTIN_COMMANDS.split(),
        hook_events=list(nested.EVENTS.values()),
        hook_limits={
            "before_tool": "it cannot rewrite the tool's input here",
            "subagent": "the context that it adds does not reach the agent here",
            "end": "it does not run at the end of a session without a UI",
        },
        mcp=replace(Extension.MCP, fills_defaults=False, passes_environment=True),
        permissions=PermissionSupport(hook_can_ask=True),
        secrets_limit="a failed command's output is covered only if it is the last call of its turn",
    ),
    signs_of_use=[".qwen", "QWEN.md"],
    project=[
        *_PARTS,
        Instructions("QWEN.md"),
        _SERVERS,
        _HOOKS,
        UserStep("start it in the project's root, and trust the folder if asked"),
    ],
    user=[*_PARTS, Instructions("{folder}/QWEN.md"), _SERVERS, _HOOKS],
    package=[*_PARTS, Extension("qwen", "QWEN.md", _SERVERS, _HOOKS)],
    headless="skillkit_qwen_code.headless:QwenHeadless",
)
