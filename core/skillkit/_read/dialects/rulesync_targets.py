"""What rulesync calls the harnesses."""

from skillkit._read.dialects.tool_tree import NotForUs, only_for

HARNESSES = {
    "claudecode": "claude",
    "claudecode-legacy": "claude",
    "codexcli": "codex",
    "copilot": "copilot",
    "copilotcli": "copilot",
    "cursor": "cursor",
    "opencode": "opencode",
    "pi": "pi",
}
_STANDARDS = ("agentsmd", "agentsskills")  # files that several harnesses read


def check_targets(targets: tuple[str, ...]) -> list[str]:
    """Remarks on an item's `targets`. Raises `NotForUs` if they name none of the harnesses."""
    named = {HARNESSES[target] for target in targets if target in HARNESSES}
    if "*" in targets or named == set(HARNESSES.values()):
        return []
    if named or any(target in _STANDARDS for target in targets):
        return [only_for(targets)]
    raise NotForUs(f"it is only for {', '.join(targets)}" if targets else "its `targets` are empty")
