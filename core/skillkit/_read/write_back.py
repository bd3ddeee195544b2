"""A rule, an agent or a command as a corpus file that reads back as the same item."""

from collections.abc import Mapping
from typing import Any

from skillkit._base.text import deep_merge
from skillkit._formats.writing import markdown, yaml_text
from skillkit._model.items import Agent, Command, Item, Rule
from skillkit._read import frontmatter
from skillkit._read.dialects.formats import FORMATS


def to_markdown(item: Item) -> str:
    fields: dict[str, Any] = {"description": item.description or None, "languages": item.languages or None}
    if isinstance(item, Rule):
        fields |= {"paths": item.globs or None, "alwaysApply": False if item.on_request else None}
        fields["before-write"] = item.before_write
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
        fields |= {"argument-hint": item.argument_hint or None, "aliases": item.aliases or None}
    fields["keep-at"] = item.keep_at or None
    return markdown({**fields, **item.extra, "harnesses": _overrides(item) or None}, item.body)


def with_dialect(text: str, item: Item) -> str:
    """The text of an item's file, for a place where no folder or suffix tells which harness it is for."""
    if item.native_fields is None or frontmatter.parse(text).has("dialect"):
        return text
    if item.kind == "rule" and not (item.extra or FORMATS[item.dialect].has_rule_modes):
        return text  # it means the same in the corpus's format
    if item.kind == "command" and not item.native_body:
        return to_markdown(item)
    return with_keys(text, {"dialect": item.dialect})


def with_keys(text: str, keys: Mapping[str, Any]) -> str:
    """The text with more frontmatter. The author's own lines stay as they are, where that can be."""
    header, first_line, _ = frontmatter.split(text)
    if not (keys and first_line):
        return markdown(keys, text)
    page = frontmatter.parse(text)
    if any(map(page.has, keys)) or header.startswith((" ", "{")):
        return markdown(deep_merge(page.fields, keys), page.body)
    lines = text.split("\n")
    lines.insert(first_line - 1 + header.count("\n"), yaml_text(keys).removesuffix("\n"))
    return "\n".join(lines)


def to_native_markdown(item: Item) -> str:
    """An agent, a command or a rule in the format of its own harness, from its native fields and body."""
    fields = {**(item.native_fields or {}), "dialect": item.dialect, "keep-at": item.keep_at or None}
    fields |= {"languages": item.languages or None, "harnesses": item.overrides or None}
    return markdown(fields, item.native_body or item.body)


def _overrides(item: Item) -> dict[str, Any]:
    """The neutral keys cannot say all that an agent's or a command's own did."""
    overrides = dict(item.overrides)
    native = {k: v for k, v in (item.native_fields or {}).items() if k not in ("name", "description")}
    if native and item.kind != "rule":
        overrides[item.dialect] = {**native, **overrides.get(item.dialect, {})}
    return overrides
