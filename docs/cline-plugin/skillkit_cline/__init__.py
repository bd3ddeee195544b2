"""The skillkit plugin for Cline."""

from collections.abc import Iterator

from skillkit import Harness, Note, Request, declarative


def skill_limits(request: Request) -> Iterator[Note]:
    for skill in request.skills:
        limit = "it cannot be hidden" if skill.hidden else "the model sees its name, but not its description"
        yield Note(limit, skill.id)


skillkit_declaration = declarative.Declaration(
    Harness("Cline", folder=".cline", user_folders=["~/.cline"]),
    signs_of_use=[".cline", ".clinerules"],
    project=[
        declarative.Skills(),
        skill_limits,
        declarative.Instructions("{folder}/rules/always.md"),
        declarative.ScopedRuleListing("{folder}/rules/scoped.md"),
        declarative.Agents("{folder}/agents/{name}.yaml"),
        declarative.Commands("{folder}/workflows/{name}.md"),
        declarative.Unsupported(["mcp"], "it has no file of MCP servers in a project"),
        declarative.Unsupported(["guard", "pattern", "gate", "hook"], "this plugin registers no hooks"),
    ],
    headless="skillkit_cline.headless:ClineHeadless",
)
