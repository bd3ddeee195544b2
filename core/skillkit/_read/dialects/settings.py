"""Where each harness keeps a project's hooks and MCP servers, and what else lies beside its items."""

import re
from typing import Any

from skillkit._base.text import map_text

SERVER_FILES = (
    ("claude", ".mcp.json", "mcpServers"),
    ("codex", ".codex/config.toml", "mcp_servers"),
    ("copilot", ".mcp.json", "mcpServers"),
    ("copilot", ".github/mcp.json", "mcpServers"),
    ("cursor", ".cursor/mcp.json", "mcpServers"),
    ("gemini", ".gemini/settings.json", "mcpServers"),
    ("opencode", "opencode.json", "mcp"),
    ("opencode", "opencode.jsonc", "mcp"),
    ("opencode", ".opencode/opencode.json", "mcp"),
    ("opencode", ".opencode/opencode.jsonc", "mcp"),
    ("pi", ".pi/mcp.json", "mcpServers"),
    ("qwen", ".qwen/settings.json", "mcpServers"),
)
"""The harness, the file, and the key of its servers."""
HOOK_FILES = {
    ".claude/settings.json": "claude",
    ".codex/hooks.json": "codex",
    ".cursor/hooks.json": "cursor",
    ".gemini/settings.json": "gemini",
    ".qwen/settings.json": "qwen",
}
HOOK_FOLDERS = {".github/hooks": "copilot"}
"""Each JSON file in one of these is a hooks file."""
PORTABLE_HOOKS = "claude"
"""The harness whose hooks the runtime can run in the others."""
RULE_LISTS = {path: "instructions" for harness, path, _ in SERVER_FILES if harness == "opencode"}
"""The keys that list files, or globs, to be sent with every request."""
SHARED_FOLDERS = {
    ".github": ("agents", "chatmodes", "copilot", "hooks", "instructions", "mcp.json", "prompts", "skills")
}
"""Of a folder that is not a harness's alone, the entries that are."""
NESTED_RULE_FOLDERS = {".claude/rules": (".md",), ".cursor/rules": (".mdc",)}
"""In a subfolder, the files with these suffixes are rules for that subfolder."""
EDITOR_FILES = (".vscode/mcp.json",)
"""What only an editor reads."""


def in_common_spelling(fields: Any, dialect: str) -> Any:
    """A server's entry with `${NAME}` for the harness's own way to name a variable."""
    variable = r"\{env:(\w+)\}" if dialect == "opencode" else r"\$\{env:(\w+)\}"
    return map_text(fields, lambda text: re.sub(variable, r"${\1}", text))
