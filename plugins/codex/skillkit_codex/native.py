"""What Codex reads."""

import tomllib
from pathlib import Path

from skillkit import Discovery, Location, UserFiles
from skillkit.formats import markdown


def instruction_files(files: UserFiles) -> list[str]:
    fallbacks = files.value(".codex/config.toml", "project_doc_fallback_filenames")
    names = ["AGENTS.override.md", "AGENTS.md", *(map(str, fallbacks) if isinstance(fallbacks, list) else ())]
    return [name for name in names if files.has(name)][:1]


def discover(folder: Path) -> Discovery:
    agents = Location("agent", folder / ".codex/agents", suffixes=(".toml",), translate=_agent)
    return Discovery((folder / ".codex").exists(), [agents])


def _agent(text: str) -> str:
    fields = tomllib.loads(text)
    body = str(fields.pop("developer_instructions", ""))
    frontmatter = {key: fields.pop(key, None) for key in ("name", "description", "model")}
    frontmatter["readonly"] = fields.get("sandbox_mode") == "read-only" or None
    return markdown(frontmatter | {"harnesses": {"codex": fields} if fields else None}, body)
