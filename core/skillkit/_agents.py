"""The built-in harness `agents`: the open conventions `.agents/skills` and `AGENTS.md`."""

from collections.abc import Iterator

from skillkit import Artifact, Harness, Note, Request, hookimpl


@hookimpl
def skillkit_harness() -> Harness:
    return Harness("AGENTS.md and .agents/skills", folder=".agents", user_folders=["~/.agents"])


@hookimpl
def skillkit_render(request: Request) -> Iterator[Artifact | Note]:
    yield from request.skill_files()
    own_file = f"{request.folder}/AGENTS.md" if request.target == "user" else None
    yield from request.instructions(own_file)
    # The conventions have no scoped rules, so these are listed for the model to open.
    if len(request.harnesses) == 1 and (listing := request.scoped_rule_listing(own_file)):
        yield listing
    for item in (*request.agents, *request.commands):
        yield Note("not delivered: the open conventions have no agents or commands", item.id)
    for name in request.mcp:
        yield Note("not delivered: the open conventions have no MCP servers", f"mcp/{name}")
    if "guards" in request.runtime(rules=False).parts:
        yield Note("guards, patterns, gates and hooks are not delivered: the open conventions have no hooks")
