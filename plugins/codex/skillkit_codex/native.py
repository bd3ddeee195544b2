"""What Codex reads."""

from pathlib import Path
from typing import Any

from skillkit import Discovery, Location, SkillkitError, UserFiles
from skillkit.formats import markdown, read_toml


def instruction_files(files: UserFiles) -> list[str]:
    fallbacks = files.value(".codex/config.toml", "project_doc_fallback_filenames")
    names = ["AGENTS.override.md", "AGENTS.md", *(map(str, fallbacks) if isinstance(fallbacks, list) else ())]
    return [name for name in names if files.has(name)][:1]


def discover(folder: Path) -> Discovery:
    agents = Location("agent", folder / ".codex/agents", suffixes=(".toml",), translate=_agent)
    return Discovery((folder / ".codex").exists(), [agents])


def _agent(text: str) -> str:
    try:
        return _as_markdown(read_toml(text, ""))
    except SkillkitError as error:
        raise ValueError(error.problems[0].message) from None  # the core adds the file's name
    except RecursionError:
        raise ValueError("is nested too deeply") from None


def _as_markdown(fields: dict[str, Any]) -> str:
    body = fields.pop("developer_instructions", "")
    if not isinstance(body, str):
        raise ValueError("`developer_instructions` must be text")
    frontmatter = {key: fields.pop(key, None) for key in ("name", "description", "model")}
    frontmatter["readonly"] = fields.get("sandbox_mode") == "read-only" or None
    return markdown(frontmatter | {"harnesses": {"codex": fields} if fields else None}, body)
