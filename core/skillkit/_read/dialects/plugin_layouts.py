"""Where each harness's plugin format keeps its manifest and its parts."""

from collections.abc import Mapping
from dataclasses import dataclass, field

_USUAL = {"skills": ("skills",), "agents": ("agents",), "commands": ("commands",)}


@dataclass(frozen=True, eq=False)
class PluginLayout:
    dialect: str
    manifests: tuple[str, ...]
    marketplaces: tuple[str, ...]
    defaults: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """By a manifest's key: where that part lies when the manifest does not say."""
    adds_to_defaults: tuple[str, ...] = ()
    """The keys whose paths come beside the defaults, and not in their place."""
    runs_in_root: bool = False
    """Whether its servers start in the plugin's folder."""
    is_extension: bool = False
    """It counts only where there is no other manifest, beside which it would bring each item again."""


CLAUDE = PluginLayout(
    "claude",
    (".claude-plugin/plugin.json",),
    (".claude-plugin/marketplace.json",),
    {**_USUAL, "hooks": ("hooks/hooks.json",), "mcpServers": (".mcp.json",)},
    adds_to_defaults=("hooks", "mcpServers"),
)
COPILOT = PluginLayout(
    "copilot",
    ("plugin.json", ".github/plugin/plugin.json", ".plugin/plugin.json"),
    (".github/plugin/marketplace.json", ".plugin/marketplace.json", "marketplace.json"),
    {**_USUAL, "hooks": ("hooks.json", "hooks/hooks.json"), "mcpServers": (".mcp.json", ".github/mcp.json")},
    runs_in_root=True,
)
CODEX = PluginLayout(
    "codex", (".codex-plugin/plugin.json",), (".agents/plugins/marketplace.json",), CLAUDE.defaults
)
CURSOR = PluginLayout(
    "cursor",
    (".cursor-plugin/plugin.json",),
    (".cursor-plugin/marketplace.json",),
    {**_USUAL, "rules": ("rules",), "hooks": ("hooks/hooks.json",), "mcpServers": ("mcp.json", ".mcp.json")},
)
# Agent Plugins 1.0 defines only skills and servers. The other parts lie in a harness's own folder.
AGENT_PLUGINS = PluginLayout(
    "copilot",
    ("plugin.json",),
    (),
    {
        "skills": ("skills",),
        "mcpServers": ("mcp.json",),
        **{key: (f"com.github.copilot/{key}",) for key in ("agents", "commands", "rules")},
        "hooks": ("com.github.copilot/hooks/hooks.json",),
    },
    runs_in_root=True,
)
_EXTENSION = {**_USUAL, "hooks": ("hooks/hooks.json",)}
GEMINI = PluginLayout("gemini", ("gemini-extension.json",), (), _EXTENSION, is_extension=True)
QWEN = PluginLayout(
    "qwen", ("qwen-extension.json",), (), {**_EXTENSION, "rules": ("rules",)}, is_extension=True
)
LAYOUTS = (CLAUDE, COPILOT, CODEX, CURSOR, GEMINI, QWEN)
DEFAULT_LAYOUT = CLAUDE
"""For a folder without a manifest, which only this format takes for a plugin."""
MANIFEST_FOLDERS = (".claude-plugin", ".codex-plugin", ".cursor-plugin", ".plugin")

ROOT_VARIABLES = ("CLAUDE_PLUGIN_ROOT", "COPILOT_PLUGIN_ROOT", "CURSOR_PLUGIN_ROOT", "PLUGIN_ROOT")
DATA_VARIABLES = ("CLAUDE_PLUGIN_DATA", "COPILOT_PLUGIN_DATA", "PLUGIN_DATA")
SKILL_VARIABLES = ("CLAUDE_SKILL_DIR",)
PROJECT_VARIABLES = ("CLAUDE_PROJECT_DIR",)
OPTION_VARIABLE = "CLAUDE_PLUGIN_OPTION_{}"

NO_COUNTERPART = {
    "language servers": ("lspServers", ".lsp.json", "lsp.json", "com.github.copilot/lsp.json"),
    "output styles": ("outputStyles", "output-styles"),
    "themes": ("themes", "themes"),
    "monitors": ("monitors", "monitors"),
    "workflows": ("workflows", "workflows"),
    "programs for the PATH": ("", "bin"),
    "default settings": ("settings", "settings.json"),
    "policies": ("", "policies"),
    "excluded tools": ("excludeTools",),
    "channels": ("channels",),
    "apps": ("apps", ".app.json"),
    "dependencies on other plugins": ("dependencies",),
}
"""The parts of a plugin that skillkit cannot deliver: the manifest's key, and then the default places."""


def layout_of(found_as: PluginLayout, manifest: Mapping[str, object]) -> PluginLayout:
    return AGENT_PLUGINS if "agent-plugins.org" in str(manifest.get("$schema")) else found_as
