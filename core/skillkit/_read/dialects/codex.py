"""Items written for Codex, whose agents are TOML files."""

import re

from skillkit._base.errors import Unreadable
from skillkit._base.text import find_line
from skillkit._formats.parsing import parse_toml
from skillkit._formats.writing import markdown
from skillkit._model.models import parse_model


def agent_as_markdown(text: str) -> str:
    fields = parse_toml(text)
    body = fields.pop("developer_instructions", "")
    if not isinstance(body, str):
        raise Unreadable("`developer_instructions` must be text", find_line(text, "developer_instructions"))
    frontmatter = {key: fields.pop(key, None) for key in ("name", "description", "model")}
    # The neutral forms of these two would not give back what the author wrote.
    name, model = frontmatter["name"], frontmatter["model"]
    if isinstance(name, str) and not re.fullmatch(r"[a-z0-9-]+", name):
        fields["name"] = name
    if isinstance(model, str):
        neutral = parse_model(model)
        if neutral.id != model or neutral.vendor != "openai":
            fields["model"] = model
    if fields.get("sandbox_mode") == "read-only":
        frontmatter["readonly"] = True
    if fields:
        frontmatter["harnesses"] = {"codex": fields}
    return markdown(frontmatter, body)
