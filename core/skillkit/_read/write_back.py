"""A rule, an agent or a command as a corpus file that reads back as the same item."""

from typing import Any

from skillkit._formats.writing import markdown
from skillkit._model.items import Agent, Command, Item, Rule


def to_markdown(item: Item) -> str:
    fields: dict[str, Any] = {"description": item.description or None, "languages": item.languages or None}
    if isinstance(item, Rule):
        fields |= {"paths": item.globs or None, "alwaysApply": False if item.on_request else None}
    if isinstance(item, Rule) and item.is_living:
        fields |= {"kind": "inventory" if item.is_inventory else "rules", "summary": item.summary or None}
        fields |= {"triggers": item.triggers or None, "alwaysApply": None}
        fields["description"] = None if item.description == item.summary else item.description
    if isinstance(item, Agent | Command):
        fields["model"] = [f"{model.provider}/{model.id}".lstrip("/") for model in item.models] or None
    if isinstance(item, Agent):
        fields["tools"] = None if item.tools is None else [str(tool) for tool in item.tools]
        fields |= {
            "disallowedTools": [str(tool) for tool in item.denied] or None,
            "skills": item.skills or None,
        }
    if isinstance(item, Command):
        fields["argument-hint"] = item.argument_hint or None
    return markdown({**fields, **item.extra, "harnesses": item.overrides or None}, item.body)
