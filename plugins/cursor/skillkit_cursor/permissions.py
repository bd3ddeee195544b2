"""`[permissions]` in the settings of Cursor's CLI, and the files of `[secrets]` in .cursorignore.

The editor's permissions.json is left alone, since a list in it switches off the user's own.
"""

from collections.abc import Iterator

from skillkit import Block, Entry, Note, Permission, PermissionSupport, Request

_ONLY_CLI = "only its CLI gets `allow`, and the project's lists may replace the user's own there"
_NO_SERVER = "its hooks are not told a tool's server, so only its CLI denies a whole server"


def _tokens(permission: Permission) -> list[str]:
    """It has no `ask`, and its documentation gives no way to name one exact command."""
    if permission.decision == "ask":
        return []
    if permission.prefix:
        program, *words = permission.prefix
        start = f"{program}:{' '.join(words)}"
        return [f"Shell({start})", f"Shell({start} *)"] if words else [f"Shell({program})"]
    if permission.tool == "shell":
        return [] if permission.pattern else ["Shell(*)"]
    if permission.is_about_paths:
        return [f"{'Read' if permission.tool == 'read' else 'Write'}({permission.pattern or '**'})"]
    if permission.tool == "mcp":
        return [f"Mcp({permission.pattern.replace('/', ':')})"]
    if permission.tool == "fetch" and permission.pattern.startswith("domain:"):
        return [f"WebFetch({permission.pattern.removeprefix('domain:')})"]
    return []


SUPPORT = PermissionSupport(expresses=_tokens, runs_unasked=["grep", "glob"])


def settings(request: Request) -> Iterator[Entry | Note]:
    if not request.permissions:
        return
    path = f"{request.folder}/{'cli-config' if request.target == 'user' else 'cli'}.json"
    if request.target == "user":
        yield Entry(path, ("version",), 1, default=True, structural=True)
    for permission in request.permissions:
        key = ("permissions", permission.decision)
        yield from (Entry(path, key, t, member=t, carries=[permission.item]) for t in _tokens(permission))
        if permission.decision == "allow":
            yield Note(_ONLY_CLI, permission.item)
        elif permission.tool == "mcp" and permission.pattern.endswith("/*"):
            yield Note(_NO_SERVER, permission.item, needs_action=True)
    for unused in sorted({"allow", "deny"} - {permission.decision for permission in request.permissions}):
        yield Entry(path, ("permissions", unused), [], default=True)  # Both lists are required.


def ignore_file(request: Request) -> Iterator[Block]:
    """The terminal does not heed it, so programs still read the files.

    The lines of one block are sorted, so the exceptions have their own, which comes after.
    """
    globs = sorted(glob for glob in request.secret_globs(with_exceptions=True) if "~/" not in glob)
    for name, is_exception in (("secrets", False), ("not-secrets", True)):
        if lines := [glob for glob in globs if glob.startswith("!") == is_exception]:
            yield Block(".cursorignore", name, "\n".join(lines))
