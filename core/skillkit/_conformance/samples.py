"""A small corpus with one item of each sort that a plugin must deliver."""

from skillkit._base.paths import MANIFEST
from skillkit._formats.writing import markdown, toml_text

TAME = "tame-text"
HOSTILE = "a: \"b\" #c, 'd' \\n [e] ''' \"\"\" \u00e9\n---\nadded: true\nadded = true\n\\"


def everything(text: str = TAME) -> dict[str, str]:
    """The files by path. `text` goes wherever an author may write freely."""

    def page(name: str, **fields: object) -> str:
        frontmatter = {"name": name, "description": f"These words describe {name}: {text}.", **fields}
        return markdown(frontmatter, f"These words are the body of {name}.\n\nIt says {text}.\n")

    servers = {
        "near": {"command": "near-server", "args": [text]},
        "far": {"url": "http://127.0.0.1:0/far-server"},
    }
    guards = [{"id": "path-guard", "paths": ["vendor/**"], "message": text}]
    return {
        "skills/listed-skill/SKILL.md": page("listed-skill"),
        "skills/hidden-skill/SKILL.md": page("hidden-skill", **{"disable-model-invocation": True}),
        "rules/universal-rule.md": page("universal-rule"),
        "rules/asked-rule.mdc": page("asked-rule", alwaysApply=False),
        "rules/scoped-rule.md": page("scoped-rule", paths=["src/**/*.py"]),
        "agents/reading-agent.md": page("reading-agent", tools=["read", "grep", "glob"]),
        "commands/plain-command.md": page("plain-command"),
        MANIFEST: toml_text({"mcp": servers, "guards": guards}),
    }
