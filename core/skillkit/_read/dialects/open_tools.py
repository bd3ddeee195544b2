"""The tools that need no plugin, as they read `AGENTS.md` and `.agents/skills`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class OpenTool:
    title: str
    signs: tuple[str, ...]
    """Paths, one of which exists in a project that uses the tool."""
    is_probed: bool = False
    """False if we know only its documentation."""
    instructions: tuple[str, ...] = ("AGENTS.md",)
    """It reads the first of these that exists."""
    limit: str = ""


_ZED_INSTRUCTIONS = (
    ".rules",
    ".cursorrules",
    ".windsurfrules",
    ".clinerules",
    ".github/copilot-instructions.md",
    "AGENT.md",
    "AGENTS.md",
    "CLAUDE.md",
    "GEMINI.md",
)
OPEN_TOOLS = (
    OpenTool(
        "Cline",
        (".cline", ".clinerules"),
        is_probed=True,
        limit="It shows the model only the names of skills, hidden ones too.",
    ),
    OpenTool("Kilo", (".kilo", ".kilocode"), is_probed=True, limit="It lists hidden skills to the model."),
    OpenTool("Augment", (".augment", ".augment-guidelines")),
    OpenTool("Goose", (".goose", ".goosehints")),
    OpenTool("Warp", (".warp", "WARP.md"), instructions=("WARP.md", "AGENTS.md")),
    OpenTool("Windsurf", (".windsurf", ".windsurfrules")),
    OpenTool("Zed", (".zed",), instructions=_ZED_INSTRUCTIONS),
)
