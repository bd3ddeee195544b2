"""The instruction files that Claude Code reads, and where the universal rules go among them."""

from collections.abc import Iterator

from skillkit import Artifact, Block, Note, Request, UserFiles

MEMORY_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")


def files_read(files: UserFiles) -> list[str]:
    """AGENTS.md is only a fallback. A file that is both imported and read comes once."""
    present = [path for path in MEMORY_FILES if files.has(path)] or ["AGENTS.md"]
    paths = (path for first in present for path in (first, *files.imports(first)))
    return list({files.real(path): path for path in paths}.values())


def in_project(request: Request) -> Iterator[Artifact | Note]:
    own, user = f"{request.folder}/CLAUDE.md", request.files
    has_team_file = user.has("CLAUDE.md") or user.has(own)
    if has_team_file or not (user.has("CLAUDE.local.md") or user.manages(own, "import")):
        yield from request.instructions(own)
    elif text := request.always_on_text(at="AGENTS.md"):
        # One person's CLAUDE.local.md hides AGENTS.md. An import is right with or without that file,
        # so it stays once written, and the whole team's output is the same.
        yield Block("AGENTS.md", "rules", text, carries=[rule.id for rule in request.unscoped_rules])
        yield Block(own, "import", "@../AGENTS.md")
