"""Whether a hook's `matcher` and `if` take a payload."""

from __future__ import annotations

import os
import re
from fnmatch import fnmatchcase

from skillkit_runtime import Json

_MATCHED_FIELDS = {
    "SessionStart": "source",
    "SessionEnd": "reason",
    "PreCompact": "trigger",
    "SubagentStart": "agent_type",
    "SubagentStop": "agent_type",
}
_OLDER_NAMES = {"Agent": "Task"}


def takes(hook: Json, payload: Json, root: str) -> bool:
    if "tool_name" not in payload:
        field = _MATCHED_FIELDS.get(payload["hook_event_name"])
        return not hook["if"] and (not field or matches(hook["matcher"], payload.get(field, "")))
    tool: str = payload["tool_name"]
    if not any(matches(hook["matcher"], name) for name in (tool, _OLDER_NAMES.get(tool, tool))):
        return False
    return not hook["if"] or _meets(hook["if"], tool, payload["tool_input"], root)


def matches(matcher: str, value: str) -> bool:
    """Plain names, alone or in a list, match whole. Anything else is a regular expression."""
    if matcher in ("", "*"):
        return True
    if re.fullmatch(r"[\w\s|,-]+", matcher):
        return value in re.split(r"\s*[|,]\s*", matcher.strip())
    return re.search(matcher, value) is not None


def _meets(rule: str, tool: str, arguments: Json, root: str) -> bool:
    """`rule` is a permission rule, such as `Bash(git push *)` or `Edit(*.ts)`."""
    name, _, pattern = rule.strip().removesuffix(")").partition("(")
    if name != tool and (name, tool) != ("Edit", "Write"):
        return False
    if pattern and tool == "Bash":
        pattern = pattern.replace(":*", " *")
        commands = re.split(r"[;&|\n()`]+", str(arguments.get("command", "")))
        bare = (re.sub(r"^(\w+=\S*\s+)*", "", command.strip()) for command in commands)
        return any(fnmatchcase(command, pattern) or command == pattern.removesuffix(" *") for command in bare)
    if pattern and "file_path" in arguments:
        path = arguments["file_path"].removeprefix(os.path.join(root, "")).replace(os.sep, "/")
        pattern = pattern.removeprefix("./").lstrip("/").replace("**/", "*")
        return fnmatchcase(path, pattern) or fnmatchcase(os.path.basename(path), pattern)
    return True
