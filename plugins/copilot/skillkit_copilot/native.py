"""What Copilot reads."""

from pathlib import Path

from skillkit import Discovery, Location, UserFiles

OWN_INSTRUCTIONS = ".github/copilot-instructions.md"
_SIGNS_OF_USE = (
    "copilot-instructions.md",
    "instructions",
    "agents",
    "prompts",
    "skills",
    "hooks",
    "copilot",
    "mcp.json",
)


def instruction_files(files: UserFiles) -> list[str]:
    """It reads them all. Equal ones count once, but a file that is also imported comes twice."""
    present = filter(files.has, ("AGENTS.md", "CLAUDE.md", "GEMINI.md", OWN_INSTRUCTIONS))
    distinct = {files.text(path).strip(): path for path in present}.values()
    return [path for first in distinct for path in (first, *files.imports(first))]


def plugin_id(package: str) -> str:
    """Its marketplace has a name of its own, or Claude's switch for the same package would stop it too."""
    return f"{package}@{package}-copilot"


def discover(folder: Path) -> Discovery:
    own = Location("rule", folder / OWN_INSTRUCTIONS, name="copilot-instructions", instructions=True)
    return Discovery(any((folder / ".github" / name).exists() for name in _SIGNS_OF_USE), [own])
