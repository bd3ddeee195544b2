"""`[permissions]` and the files of `[secrets]` as OpenCode's `permission` setting.

A plugin adds them at start. In opencode.json they would replace the user's `"bash": "ask"`, and an `allow`
would beat the user's `deny`, since the last match wins.
"""

import json
import re
from collections.abc import Iterator
from importlib.resources import files

from skillkit import File, Permission, PermissionSupport, Request

_PLUGIN = files("skillkit_opencode") / "permissions.js"
_TOOLS = {
    "shell": "bash",
    "read": "read",
    "edit": "edit",
    "grep": "grep",
    "glob": "glob",
    "fetch": "webfetch",
    "websearch": "websearch",
    "agent": "task",
    "todo": "todowrite",
    "skill": "skill",
    "mcp": "mcp",
}
# Its `*` crosses folders, which changes nothing at the end of a glob or right after a leading `**/`.
_EXACT_GLOB = re.compile(r"(?:\*\*/\*?)?[^*?[\\]*(?:(?<=/)\*\*|(?<!/)\*)?")


def _expresses(permission: Permission) -> bool:
    """An `ask` may take more than it says."""
    if permission.tool not in _TOOLS:
        return False
    if permission.is_about_paths:
        is_near = permission.decision == "ask" and not re.search(r"[\[\\]|./\*\*/", permission.pattern)
        # For a read, an `allow` would only lift OpenCode's own question about .env.
        is_needless = permission.decision == "allow" and permission.tool == "read"
        return bool(is_near or _EXACT_GLOB.fullmatch(permission.pattern)) and not is_needless
    if permission.tool == "shell":
        return permission.decision == "ask" or "?" not in permission.pattern
    return not permission.pattern or (
        permission.tool in ("mcp", "agent", "skill") and ":" not in permission.pattern
    )


SUPPORT = PermissionSupport(expresses=_expresses, runs_unasked=["read", "fetch"])


def plugin(request: Request) -> Iterator[File]:
    rules = []
    for permission in request.permissions:
        patterns = _paths(permission.pattern) if permission.is_about_paths else [permission.pattern or "*"]
        rules += [[permission.decision, _TOOLS[permission.tool], pattern] for pattern in patterns]
    # An exception could only be an `allow`. By itself, OpenCode asks about `.env.*` but for `.env.example`.
    for glob in filter(_EXACT_GLOB.fullmatch, request.secret_globs(with_exceptions=False)):
        rules += (["deny", "read", pattern] for pattern in _paths(glob.removeprefix("/")))
    if not rules:
        return
    rows = "".join(f"  {json.dumps(rule)},\n" for rule in rules)
    shim = request.runtime(rules=True).shim(_PLUGIN, f"{request.folder}/plugins/skillkit-permissions.js")
    text = shim.data.decode().replace(
        "IS_PROJECT = true", f"IS_PROJECT = {json.dumps(request.target == 'project')}"
    )
    text = text.replace("RULES = []", f"RULES = [\n{rows}]")
    yield File(shim.path, text, carries=[permission.item for permission in request.permissions])


def _paths(glob: str) -> list[str]:
    """An entry for a folder takes all that is in it."""
    if not glob:
        return [""]
    plain = re.sub(r"\*+", "*", glob.removeprefix("**/"))
    patterns = [plain, f"*/{plain}"] if glob.startswith("**/") and not plain.startswith("*") else [plain]
    return patterns if plain.endswith("*") else [*patterns, *(f"{pattern}/*" for pattern in patterns)]
