"""OpenCode's configuration file and our plugin for it, in a managed install."""

from collections.abc import Iterator
from importlib.resources import files

from skillkit import Artifact, Entry, File, Note, Request
from skillkit.declarative import InstructionsFile, Servers
from skillkit_opencode import mcp

SHIM = files("skillkit_opencode") / "shim.js"
_ALWAYS_ON = ".skillkit/managed/always-on.md"


def plugin(request: Request) -> Iterator[File]:
    """OpenCode has no hooks, so a plugin calls the runtime."""
    runtime = request.runtime(rules=True)
    if runtime.is_needed:
        yield from runtime.files()
        yield runtime.shim(SHIM, f"{request.folder}/plugins/skillkit.js")


def config(request: Request) -> Iterator[Artifact | Note]:
    path = f"{request.folder}/opencode.json"
    with_comments = f"{request.folder}/opencode.jsonc"
    if request.files.has(with_comments) and not request.files.has(path):
        path = with_comments
    values = list(_configured(request, path))
    if any(isinstance(value, Entry) for value in values):
        # OpenCode would add this itself, and an uninstall could then not take the file away.
        yield Entry(path, ("$schema",), "https://opencode.ai/config.json", default=True)
    yield from values


def _configured(request: Request, path: str) -> Iterator[Artifact | Note]:
    yield from InstructionsFile(_ALWAYS_ON)(request)
    if request.unscoped_rules and not request.shared_instructions:
        mention = f"~/{_ALWAYS_ON}" if request.target == "user" else _ALWAYS_ON
        yield Entry(path, ("instructions",), mention, member=mention)
    for skill in request.skills:
        # It ignores the flag in SKILL.md. Our plugin hides the skills on demand, which may be thousands.
        if skill.hidden and skill.id not in request.on_demand:
            yield Entry(path, ("permission", "skill", skill.name), "deny", default=True)
    for value in Servers(lambda _: path, "mcp", translate=mcp.server)(request):
        yield value
        if isinstance(value, Entry) and mcp.needs_empty_file(value.value):
            yield File(f"{request.folder}/{mcp.EMPTY_FILE}", "")
