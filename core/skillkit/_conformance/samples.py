"""One small corpus for each thing that a plugin must deliver."""

from collections.abc import Mapping
from dataclasses import dataclass

from skillkit._base.paths import MANIFEST
from skillkit._formats.writing import markdown, toml_text

TAME = "tame-text"
HOSTILE = "a: \"b\" #c, 'd' \\n [e] ''' \"\"\" \u00e9\n---\nadded: true\nadded = true\n\\"


@dataclass(frozen=True)
class Sample:
    files: Mapping[str, str]
    signs: tuple[str, ...]
    """One of these is in what a plugin renders, if it delivers the sample."""


def samples(text: str = TAME) -> dict[str, Sample]:
    """By a name for people. `text` goes wherever an author may write freely."""

    def item(path: str, name: str, fields: Mapping[str, object], *, by_name: bool = False) -> Sample:
        body = f"These words are the body of {name}."
        frontmatter = {"name": name, "description": f"These words describe {name}: {text}.", **fields}
        page = markdown(frontmatter, f"{body}\n\nIt says {text}.\n")
        return Sample({path.format(name): page}, (body, name) if by_name else (body,))

    def table(header: str, sign: str, **fields: object) -> Sample:
        return Sample({MANIFEST: f"{header}\n{toml_text(fields)}"}, (sign,))

    return {
        "a skill": item("skills/{}/SKILL.md", "listed-skill", {}),
        "a hidden skill": item("skills/{}/SKILL.md", "hidden-skill", {"disable-model-invocation": True}),
        "a universal rule": item("rules/{}.md", "universal-rule", {}),
        # A listing, or the runtime's index, only names these two.
        "an on-request rule": item("rules/{}.mdc", "asked-rule", {"alwaysApply": False}, by_name=True),
        "a scoped rule": item("rules/{}.md", "scoped-rule", {"paths": ["src/**/*.py"]}, by_name=True),
        "an agent": item("agents/{}.md", "reading-agent", {"tools": ["read", "grep", "glob"]}),
        "a command": item("commands/{}.md", "plain-command", {}),
        "a local MCP server": table("[mcp.near]", "near-server", command="near-server", args=[text]),
        "a remote MCP server": table("[mcp.far]", "far-server", url="http://127.0.0.1:0/far-server"),
        "a guard": table("[[guards]]", "path-guard", id="path-guard", paths=["vendor/**"], message=text),
    }


def everything(text: str = TAME) -> dict[str, str]:
    """All the samples as one corpus."""
    files: dict[str, str] = {}
    for sample in samples(text).values():
        for path, content in sample.files.items():
            files[path] = files.get(path, "") + content
    return files
