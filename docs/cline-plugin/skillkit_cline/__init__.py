"""The skillkit plugin for Cline."""

from skillkit import Harness
from skillkit.declarative import Agents, Commands, Declaration, Instructions, ScopedRuleListing, Skills
from skillkit.declarative import Unsupported

skillkit_declaration = Declaration(
    Harness("Cline", folder=".cline", user_folders=["~/.cline"]),
    signs_of_use=[".cline", ".clinerules"],
    project=[
        Skills(),
        Instructions("{folder}/rules/always.md"),
        ScopedRuleListing("{folder}/rules/scoped.md"),
        Agents("{folder}/agents/{name}.yaml"),
        Commands("{folder}/workflows/{name}.md"),
        Unsupported(["mcp"], "it has no file of MCP servers in a project"),
        Unsupported(["guard", "pattern", "gate", "hook"], "this plugin registers no hooks"),
    ],
    headless="skillkit_cline.headless:ClineHeadless",
)
