"""Pi's universal rules and our extensions for it, in a managed install."""

from collections.abc import Iterator
from importlib.resources import files

from skillkit import Artifact, File, Note, Request, Runtime
from skillkit_pi.maintainer import GUARD

CONTEXT_FILES = ("AGENTS.override.md", "AGENTS.md", "CLAUDE.md")
EXTENSIONS = files("skillkit_pi") / "extensions"
_ALWAYS_ON = ".skillkit/managed/pi/always-on.md"


def user_context_file(request: Request) -> str:
    paths = (f"{request.folder}/{name}" for name in CONTEXT_FILES)
    return next(filter(request.files.has, paths), f"{request.folder}/AGENTS.md")


def project_instructions(request: Request) -> Iterator[Artifact | Note]:
    if not _has_own_rules_file(request):
        yield from request.instructions()
    else:  # An extension adds the text to the system prompt, so its links start at the project's root.
        text = request.always_on_text(at="AGENTS.md")
        yield File(_ALWAYS_ON, f"{text}\n", carries=[rule.id for rule in request.unscoped_rules])


def extensions(request: Request) -> Iterator[File]:
    runtime, folder = request.runtime(rules=True), f"{request.folder}/extensions"
    parts = set(runtime.parts)
    if _has_own_rules_file(request):
        parts.add("guidance")
    if runtime.has_rule_commands:
        parts.add("rules")
        yield runtime.shim(EXTENSIONS / "maintainer.js", GUARD)
    if parts:
        yield from runtime.files()
    if request.agents:
        parts.add("subagent")
    for part in sorted(parts):
        yield from extension(runtime, part, folder)


def extension(runtime: Runtime, part: str, folder: str) -> Iterator[File]:
    """Each is whole in its own folder, so that an agent's `extensions:` can name it alone."""
    yield runtime.shim(EXTENSIONS / f"{part}.js", f"{folder}/skillkit-{part}/index.js")
    if part in ("guidance", "guards"):
        yield runtime.shim(EXTENSIONS / "engine.js", f"{folder}/skillkit-{part}/engine.js")


def _has_own_rules_file(request: Request) -> bool:
    return request.target == "project" and bool(request.unscoped_rules) and not request.shared_instructions
