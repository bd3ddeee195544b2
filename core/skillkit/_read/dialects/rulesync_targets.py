"""What rulesync calls the harnesses."""

from collections.abc import Collection

from skillkit._read.dialects.tool_tree import NotDelivered

HARNESSES = {
    "claudecode": "claude",
    "claudecode-legacy": "claude",
    "codexcli": "codex",
    "copilot": "copilot",
    "copilotcli": "copilot",
    "cursor": "cursor",
    "geminicli": "gemini",
    "opencode": "opencode",
    "pi": "pi",
    "qwencode": "qwen",
}
_STANDARDS = ("agentsmd", "agentsskills")  # files that several harnesses read


def harnesses_of(targets: Collection[str]) -> set[str]:
    return {HARNESSES[tool] for tool in HARNESSES if tool in targets or "*" in targets}


def check_targets(targets: tuple[str, ...]) -> list[str]:
    """Remarks on a file's `targets`. Raises `NotDelivered` if they name none of the harnesses."""
    named = harnesses_of(targets)
    if named == set(HARNESSES.values()):
        return []
    if named or any(target in _STANDARDS for target in targets):
        return [f"its author meant it only for {', '.join(targets)}, and every chosen harness gets it"]
    raise NotDelivered(f"it is only for {', '.join(targets)}" if targets else "its `targets` are empty")
