"""`[permissions]` and the files of `[secrets]` in Claude Code's settings."""

import re
from collections.abc import Iterator

from skillkit import Entry, Permission, PermissionSupport, Request

_TOOLS = {
    "shell": "Bash",
    "read": "Read",
    "edit": "Edit",
    "grep": "Grep",
    "glob": "Glob",
    "fetch": "WebFetch",
    "websearch": "WebSearch",
    "agent": "Agent",
    "todo": "TodoWrite",
    "skill": "Skill",
}
_OTHER_NAMES = re.compile(r"Write|MultiEdit|NotebookEdit|(?:PowerShell|Task)(?:\(.*\))?")


def _expresses(permission: Permission) -> bool:
    """It ignores an `allow` that does not name its server."""
    server = permission.pattern.partition("/")[0] if permission.tool == "mcp" else ""
    return permission.decision != "allow" or "*" not in server


SUPPORT = PermissionSupport(expresses=_expresses, hook_can_ask=True)


def settings(request: Request) -> Iterator[Entry]:
    path = f"{request.folder}/settings.json"
    # A `deny` would answer the Read tool before the runtime could tell the model how to go on.
    for rule in _secret_rules(request):
        yield Entry(path, ("permissions", "ask"), rule, member=rule, in_order=True)
    for permission in request.permissions:
        rule, key = _rule(permission, request), ("permissions", permission.decision)
        is_ask = permission.decision == "ask"  # which must come after the secrets' exceptions
        yield Entry(path, key, rule, member=rule, in_order=is_ask, carries=[permission.item])


def _secret_rules(request: Request) -> list[str]:
    globs = request.secret_globs(with_exceptions=True)
    if any(glob.startswith("!") for glob in globs):
        # An exception does not reach a rule that starts with `/`.
        return [f"Read({glob.removeprefix('/').replace('!/', '!', 1)})" for glob in globs]
    return [f"Read({_path(glob.removeprefix('/'), request)})" for glob in globs]


def _rule(permission: Permission, request: Request) -> str:
    """An entry in Claude's own spelling stays as it was written, if Claude gives it the same meaning."""
    if permission.tool == "mcp":
        server, tool = permission.pattern.split("/")
        return permission.text if permission.text.startswith("mcp__") else f"mcp__{server}__{tool}"
    if permission.tool == "unknown" or _OTHER_NAMES.fullmatch(permission.text):
        return permission.text
    tool, pattern = _TOOLS[permission.tool], permission.pattern
    if permission.is_about_paths and pattern:
        # It has no braces, and in a user's settings a single slash is the folder that holds them.
        is_misread = re.search(r"[{\\]", permission.text) or (
            request.target == "user" and "(/" in permission.text
        )
        if permission.text.startswith(f"{tool}(") and not is_misread:
            return permission.text
        return f"{tool}({_path(pattern, request)})"
    if re.fullmatch(rf"{tool}(?:\(\S(?:.*\S)?\))?", permission.text):
        return permission.text
    return f"{tool}({pattern})" if pattern else tool


def _path(glob: str, request: Request) -> str:
    if glob.startswith(("~/", "**/")):
        return glob
    return f"./{glob}" if request.target == "user" and not glob.startswith("/") else f"/{glob}"
