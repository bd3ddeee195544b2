"""The built-in harness `agents`: the open conventions `.agents/skills`, `AGENTS.md` and Agent Plugins."""

from collections.abc import Iterator

from skillkit import Artifact, Harness, Note, Request, _agent_plugins
from skillkit.declarative import Declaration, Instructions, ScopedRuleListing, Skills, Unsupported, UserStep


def _own_file(request: Request) -> str:
    return f"{request.folder}/AGENTS.md" if request.target == "user" else ""


def _scoped_rules(request: Request) -> Iterator[Artifact | Note]:
    """The conventions have no scoped rules, so they are listed for the model to open."""
    if len(request.harnesses) == 1:
        yield from ScopedRuleListing(_own_file)(request)
    else:
        reason = "a list of scoped rules in AGENTS.md would reach the other harnesses twice"
        yield from (Note(f"not delivered: {reason}", rule.id) for rule in request.scoped_rules)


skillkit_declaration = Declaration(
    Harness(
        "AGENTS.md and .agents/skills",
        folder=".agents",
        user_folders=["~/.agents"],
        mcp=_agent_plugins.MCP_SUPPORT,
    ),
    project=[
        Skills(),
        Instructions(_own_file),
        _scoped_rules,
        Unsupported(["agent", "command"], "the open conventions have no agents or commands"),
        Unsupported(["mcp"], "the open conventions have no MCP servers"),
        Unsupported(["guard", "pattern", "gate", "hook"], "the open conventions have no hooks"),
    ],
    package=[
        _agent_plugins.manifest,
        Skills(),
        _agent_plugins.servers,
        Unsupported(
            ["rule", "agent", "command", "guard", "pattern", "gate", "hook"],
            "Agent Plugins 1.0 has only skills and MCP servers",
        ),
        UserStep("install {folder} in a client that supports Agent Plugins 1.0"),
    ],
)
